//! One fate, a fact to a row.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use sparselife::{
    Rule,
    analysis::{Fate, Figures, Kind, Limit, common_name, in_words},
};

const LABEL_WIDTH: usize = 17;
/// A list of objects is wrapped to this many columns, and cut after this many kinds.
const LIST_WIDTH: usize = 100 - LABEL_WIDTH - 1;
const MOST_KINDS: usize = 60;

type Row = (&'static str, Option<String>);

/// Each label that applies, with its value.
pub fn facts(fate: &Fate) -> Vec<(&'static str, String)> {
    let figures = fate.figures.iter().flat_map(|it| figure_rows(it, fate));
    let ending = [
        ("proved", Some(certainty(fate))),
        ("stopped by", fate.limit.map(|limit| cause(limit).into())),
    ];
    let rows = rows(fate).into_iter().chain(figures).chain(ending);
    rows.filter_map(|(label, value)| Some((label, value?)))
        .collect()
}

pub(super) fn write(fate: &Fate, out: &mut impl Write) -> io::Result<()> {
    for (mut label, value) in facts(fate) {
        for line in value.lines() {
            writeln!(out, "{label:<LABEL_WIDTH$} {line}")?;
            label = "";
        }
    }
    Ok(())
}

fn rows(fate: &Fate) -> [Row; 14] {
    let number = |number: Option<u64>| number.map(|number| number.to_string());
    let has_history = matches!(fate.kind, Kind::Dies | Kind::Stabilizes);
    let machine = fate.machine.as_ref();
    let shift = (fate.dx.zip(fate.dy).or(machine.map(|it| (it.dx, it.dy))))
        .filter(|&shift| shift != (0, 0))
        .map(|(dx, dy)| format!("({dx}, {dy})"));
    let apgcode = |code: &String| match common_name(code) {
        Some(name) => format!("{code} ({name})"),
        None => code.clone(),
    };
    let growth = match (fate.growth_period, fate.growth_per_period) {
        (Some(period), Some(gain)) => Some(format!("{gain} cells every {period} generations")),
        (Some(period), None) => Some(format!(
            "linear, with period {period}; the gain depends on the phase"
        )),
        _ if fate.explodes => Some("it explodes, and keeps spreading".into()),
        _ if fate.kind != Kind::Grows => None,
        _ => fate.growth_exponent.map(|exponent| match exponent {
            1.0 => "linear, with no period found".into(),
            2.0 => "quadratic".into(),
            _ => format!("like t^{exponent}"),
        }),
    };
    let objects = match &fate.census {
        Some(census) => Some(list(census)),
        None if fate.lifespan.is_none() => None,
        None if fate.rule.is_bounded() => {
            Some("not named: they depend on the grid, or the cycle is too long".into())
        }
        None if fate.rule.states() > 2 => {
            Some("not named: the rule has no codes for them, or they are too large".into())
        }
        None => Some("not named: too large to split within the limits".into()),
    };
    let exponent = |k| format!("{k} (0 is steady, 1 linear, 2 quadratic)");
    let population = match has_history {
        true => "final population",
        false => "population",
    };
    [
        ("fate", Some(fate.kind.to_string())),
        ("rule", Some(fate.rule.to_string())),
        ("machine", machine.map(|it| it.kind.to_string())),
        ("lifespan", number(fate.lifespan.filter(|_| has_history))),
        (
            population,
            number(fate.final_population.or(fate.population)),
        ),
        (
            "period",
            number(fate.period.or(machine.map(|it| it.period))),
        ),
        ("displacement", shift),
        ("speed", fate.speed.clone()),
        ("apgcode", fate.apgcode.as_ref().map(apgcode)),
        ("objects", objects),
        ("emits", machine.map(|it| list(&it.emits))),
        ("leaves", machine.map(|it| list(&it.leaves))),
        ("growth", growth),
        ("growth exponent", fate.growth_exponent.map(exponent)),
    ]
}

fn figure_rows(figures: &Figures, fate: &Fate) -> [Row; 7] {
    let changing = |text: String| (fate.kind != Kind::StillLife).then_some(text);
    let (least, most) = (figures.min_population, figures.max_population);
    let populations = (least < most).then(|| format!("{least} to {most} cells"));
    let parts = figures.rotor.zip(figures.stator);
    let parts = parts.map(|(rotor, stator)| format!("{rotor} and {stator} cells"));
    let volatility = figures.volatility.map(|share| format!("{share:.2}"));
    let range = |least: &Option<Rule>, most: &Option<Rule>| {
        Some(format!("{} to {}", least.as_ref()?, most.as_ref()?))
    };
    let isotropic = range(&figures.min_isotropic_rule, &figures.max_isotropic_rule);
    [
        ("phases", populations),
        ("mod", changing(figures.modulus.to_string())),
        ("heat", changing(format!("{:.2}", figures.heat))),
        ("volatility", volatility.and_then(changing)),
        ("rotor and stator", parts.and_then(changing)),
        ("rules", range(&figures.min_rule, &figures.max_rule)),
        ("isotropic rules", isotropic),
    ]
}

/// Objects in words, on as many lines as they need.
fn list(objects: &BTreeMap<String, u64>) -> String {
    let mut words = in_words(objects);
    if words.len() > MOST_KINDS + 1 {
        let more = words.split_off(MOST_KINDS).len();
        words.push(format!("and {more} more kinds (--json lists them all)"));
    }
    let (mut text, mut width) = (String::new(), 0);
    for word in words {
        let length = word.chars().count() + ", ".len();
        if width > 0 {
            let fits = width + length <= LIST_WIDTH;
            text += if fits { ", " } else { ",\n" };
            width *= usize::from(fits);
        }
        text += &word;
        width += length;
    }
    text
}

fn certainty(fate: &Fate) -> String {
    let checked = fate.generations_checked;
    match fate.kind {
        _ if fate.proved => "yes, for every later generation".into(),
        Kind::Grows => format!("no: this is evidence, checked to generation {checked}"),
        _ => format!("no: it was run to generation {checked}"),
    }
}

fn cause(limit: Limit) -> &'static str {
    match limit {
        Limit::Generations => "--max-generations; raise it to go further",
        Limit::Population => "--max-population; raise it to go further",
        Limit::TimeLimit => "--time-limit; raise it to go further",
        Limit::Memory => "--memory; raise it to go further",
        _ => "a signal",
    }
}
