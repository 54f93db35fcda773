//! From a pattern to the report on its fate.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::{
    Fate, Kind,
    classify::{Classifier, Inquiry, Verdict},
    ending::{Ending, Form},
    growth::{Growth, exponent},
    lifespan::lifespan,
    machine::{Machine, Proved},
    recurrence::{Recurrence, Snapshot},
};
use crate::{
    analysis::{
        budget::{Budget, FAR, Halt, Limit, OrHalt, Runner, bytes},
        history::Unmarked,
        objects::{
            apgcode::{Body, Name, fits, has_apgcodes},
            figures::Figures,
            split::Splitter,
        },
        orbit::{CellList, ListRule, Orbit, ignores_turns, listed},
    },
    base::error::{Error, Result},
    pattern::Pattern,
};

/// The most generations that are run only to find an apgcode's best phase. With a longer period, the
/// first phase alone says whether a pattern is oversized.
const MAX_PHASES: u64 = 1 << 16;

/// The fate of a pattern, within the default [`Budget`] and its [usual time](Budget::usual_time).
///
/// # Errors
/// As for [`analyze_within`].
pub fn analyze(pattern: &Pattern) -> Result<Fate> {
    let time = Budget::usual_time(pattern);
    analyze_within(pattern, &Budget::new().time_limit(time))
}

/// The fate of a pattern. It is [`Kind::Unknown`] if the budget ends first.
///
/// ```
/// use sparselife::analysis::{Budget, Kind, Limit, analyze_within, from_apgcode};
///
/// let exploding = from_apgcode("xs4_33").unwrap().with_rule("B2/S".parse().unwrap());
/// let fate = analyze_within(&exploding, &Budget::new().max_generations(100))?;
/// assert_eq!((fate.kind, fate.limit), (Kind::Unknown, Some(Limit::Generations)));
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// Cells lie outside the rule's grid, or the chosen engine cannot run the pattern.
pub fn analyze_within(pattern: &Pattern, budget: &Budget) -> Result<Fate> {
    let unmarked = Unmarked::of(pattern)?;
    let start = near_origin(unmarked.as_ref().map_or(pattern, |it| &it.pattern));
    let (mut history, mut population) = (Vec::new(), None);
    let fate = budget.start().reserving(bytes(&start)).and_then(|runner| {
        let mut classifier = Classifier::new(&start, budget, runner)?;
        let verdict = classifier.verdict(Inquiry::Fate);
        population = Some(classifier.population());
        history = classifier.into_history();
        let generations = history.last().map_or(0, |&(time, _)| time);
        Ok(match verdict? {
            Verdict::Ends(ending) => settled_fate(&ending, &start, generations, &runner)?,
            Verdict::Grows(growth, machine) => growing_fate(&growth, machine, &start, generations),
            Verdict::Machine(Proved {
                machine, growth, ..
            }) => Fate {
                proved: true,
                ..growing_fate(&growth, Some(machine), &start, generations)
            },
            Verdict::Trend(trend) => Fate {
                growth_exponent: Some(trend.exponent),
                explodes: trend.explodes,
                ..Fate::new(&start, Kind::Grows, trend.checked)
            },
        })
    });
    let fate = fate.or_else(|halt| unknown_fate(halt, &start, &history, population))?;
    Ok(with_marks(fate, pattern, unmarked))
}

/// The fate of a pattern that is said to have this period, or `None` if it is not back in shape after
/// that many generations. The fate has the least period, which may be a fraction of this one.
///
/// It takes one run of that length, whatever [`Budget::max_generations`] is. The fate is
/// [`Kind::Unknown`] if the time or the memory ends first.
///
/// ```
/// use sparselife::{Pattern, analysis::{Budget, check_period}};
///
/// let pulsar = Pattern::builtin("pulsar").unwrap();
/// assert_eq!(check_period(&pulsar, 30, &Budget::new())?.unwrap().period, Some(3));
/// assert_eq!(check_period(&pulsar, 31, &Budget::new())?, None);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As for [`analyze_within`], or the period is over 2^60.
pub fn check_period(pattern: &Pattern, period: u64, budget: &Budget) -> Result<Option<Fate>> {
    if period > FAR {
        return Err(Error::too_large("a period is checked only up to 2^60"));
    } else if pattern.is_empty() {
        return analyze_within(pattern, budget).map(Some);
    }
    let unmarked = Unmarked::of(pattern)?;
    let start = near_origin(unmarked.as_ref().map_or(pattern, |it| &it.pattern));
    let (snapshot, rule) = (Snapshot::new(start.clone(), 0), ListRule::of(&start));
    let fate = budget
        .start()
        .reserving(2 * bytes(&start))
        .and_then(|runner| {
            // Where two rules take turns, the proofs need an even period, so an odd one is doubled.
            let whole = period << u8::from(rule.takes_turns() && period % 2 == 1);
            let cycle = Recurrence::dividing(whole, &snapshot, &rule, &runner)?;
            let ending = cycle.map(|cycle| Ending::of_whole(&snapshot, cycle, &rule));
            (ending.map(|ending| settled_fate(&ending, &start, 0, &runner))).transpose()
        });
    let fate = fate.or_else(|halt| unknown_fate(halt, &start, &[], None).map(Some))?;
    let fate = fate.filter(|fate| fate.period.is_none_or(|own| period.is_multiple_of(own)));
    Ok(fate.map(|fate| with_marks(fate, pattern, unmarked)))
}

/// The fate of `pattern`, from that of its live cells and walls.
fn with_marks(mut fate: Fate, pattern: &Pattern, unmarked: Option<Unmarked>) -> Fate {
    if let Some(Unmarked { walls, .. }) = unmarked {
        let counts = fate.population.iter_mut().chain(&mut fate.final_population);
        counts.for_each(|cells| *cells -= walls);
        if fate.final_population == Some(0) {
            (fate.kind, fate.period, fate.dx, fate.dy) = (Kind::Dies, None, None, None);
        }
        fate.rule = pattern.rule().clone();
    }
    fate
}

/// What is known of `start` when a limit has ended its run, which had these peaks and last population.
fn unknown_fate(
    halt: Halt,
    start: &Pattern,
    history: &[(u64, u64)],
    population: Option<u64>,
) -> Result<Fate> {
    let generations = history.last().map_or(0, |&(time, _)| time);
    match halt {
        Halt::Error(error) => Err(error),
        Halt::Limit(limit) => Ok(Fate {
            limit: Some(limit),
            population,
            growth_exponent: exponent(history),
            ..Fate::new(start, Kind::Unknown, generations)
        }),
    }
}

/// The [`Fate::apgcode`] alone, which for a small object takes a fraction of the time.
///
/// ```
/// use sparselife::{Pattern, analysis::{Budget, apgcode_within}};
///
/// let code = |name| apgcode_within(&Pattern::builtin(name).unwrap(), &Budget::new());
/// assert_eq!(code("glider")?.as_deref(), Some("xq4_153"));
/// assert_eq!(code("r-pentomino")?, None);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As for [`analyze_within`].
pub fn apgcode_within(pattern: &Pattern, budget: &Budget) -> Result<Option<String>> {
    match small_apgcode(pattern) {
        Some(code) => Ok(Some(code)),
        None => Ok(analyze_within(pattern, budget)?.apgcode),
    }
}

/// The code of a few cells that soon repeat, found without an engine.
fn small_apgcode(pattern: &Pattern) -> Option<String> {
    const MOST_CELLS: u8 = 100;
    const LONGEST_PERIOD: u64 = 16;
    let rule = pattern.rule();
    if !rule.is_plain()
        || rule.is_bounded()
        || rule.has_b0()
        || pattern.population() > MOST_CELLS.into()
    {
        return None;
    }
    let (rule, cells) = (ListRule::of(pattern), listed(pattern)?);
    let runner = Runner::default();
    let orbit = Orbit::find(&cells, LONGEST_PERIOD, &rule, &runner).ok()??;
    Some(Name::of(&orbit, &rule, &runner).ok()?.code)
}

/// A fate is the same anywhere along an infinite axis, and the proofs need room in 64 bits.
fn near_origin(pattern: &Pattern) -> Pattern {
    let is_far = |at: &BigInt| at.bits() >= u64::from(FAR.ilog2());
    // An even move keeps triangles as they are.
    let excess = |at| Some(at).filter(is_far).unwrap_or_default() >> 1u8 << 1u8;
    match pattern.bounds().map(|at| [at.x, at.y].map(excess)) {
        Some([x, y]) if x.bits() + y.bits() > 0 && pattern.check_grid().is_ok() => {
            pattern.clone().shifted(-x, -y)
        }
        _ => pattern.clone(),
    }
}

/// The fate of `start`, whose growth was measured after that many generations.
fn growing_fate(growth: &Growth, machine: Option<Machine>, start: &Pattern, after: u64) -> Fate {
    let velocity = machine.as_ref().and_then(Machine::velocity);
    Fate {
        growth_period: Some(growth.period()),
        growth_per_period: growth.gain(),
        speed: velocity.map(|it| it.to_string()),
        machine,
        ..Fate::new(start, Kind::Grows, after + growth.checked)
    }
}

/// The fate of `start`, which has this ending, and was run for that many generations.
fn settled_fate(
    ending: &Ending,
    start: &Pattern,
    generations: u64,
    runner: &Runner,
) -> OrHalt<Fate> {
    let runner = &runner.reserving(ending.bytes())?;
    let (lifespan, population) = lifespan(start, ending.time, ending, runner)?;
    let (is_rigid, moves, whole) = ending.motion();
    let seen = whole.map_or(Ok(None), |whole| whole.seen(start, lifespan, runner));
    let cycle = if_affordable(seen)?.or(whole);
    let kind = match cycle {
        _ if population == 0 => Kind::Dies,
        _ if lifespan > 0 || !is_rigid => Kind::Stabilizes,
        _ if moves => Kind::Spaceship,
        Some(Recurrence { period: 1, .. }) => Kind::StillLife,
        _ => Kind::Oscillator,
    };
    let proof_ends = match ending.form {
        Form::Whole(_, cycle) => ending.time + cycle.period,
        Form::Parts(_) => ending.time,
    };
    let mut fate = Fate::new(start, kind, generations.max(proof_ends));
    fate.proved = true;
    fate.lifespan = Some(lifespan);
    fate.final_population = Some(population);
    if let Some(Recurrence { period, shift }) = cycle {
        (fate.period, fate.dx, fate.dy) = (Some(period), Some(shift.0), Some(shift.1));
        fate.speed = fate.velocity().map(|it| it.to_string());
    }
    let splitter = Splitter::new(&ending.rule);
    fate.census = if_affordable(ending.objects(&splitter, runner))?.map(|codes| {
        let mut census = BTreeMap::new();
        for code in codes {
            *census.entry(code.to_string()).or_default() += 1;
        }
        census
    });
    if start.is_empty() {
        fate.apgcode = Some("xs0_0".into());
    } else if let Some(Recurrence { period, .. }) = cycle.filter(|_| lifespan == 0) {
        let phases = whole.map_or(period, |whole| whole.period);
        let body = if_affordable(best_body(start, phases, &splitter.rule, runner))?;
        fate.apgcode = body.map(|body| body.code(population, period, moves));
        fate.figures = if_affordable(Figures::of(start, period, moves, runner))?;
    }
    Ok(fate)
}

/// The best spelling of a pattern with this period, if it has an apgcode. An engine steps it, since
/// it may be too large to list.
fn best_body(
    start: &Pattern,
    period: u64,
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<Option<Body>> {
    if start.rule().is_bounded() || !has_apgcodes(start.rule()) {
        return Ok(None);
    } else if period > MAX_PHASES {
        let rect = start.bounds().and_then(|bounds| bounds.to_rect());
        let is_small = rect.is_some_and(|rect| fits(rect.width, rect.height));
        return Ok((!is_small).then_some(Body::Oversized));
    }
    let cells = rule.takes_turns().then(|| listed(start)).flatten();
    let is_free = cells.map_or(Ok(false), |it| ignores_turns(&it, period, rule, runner))?;
    let mut best = Body::Oversized;
    let mut universe = runner.load(start)?;
    for time in 0..period {
        runner.advance(&mut universe, time.min(1))?;
        let Some(rect) = universe.bounds().and_then(|bounds| bounds.to_rect()) else {
            break;
        };
        // A side grows by at most twice the range a generation, so no phase is much smaller than this one.
        let least = |side: u64| side.saturating_sub(2 * rule.range() as u64 * period);
        if !fits(least(rect.width), least(rect.height)) {
            break;
        } else if fits(rect.width, rect.height) && (is_free || rule.has_first_background(time)) {
            best = best.min(Body::of(&CellList::of(&universe.snapshot())?, rule));
        }
    }
    Ok(Some(best))
}

/// A name that the budget has no room for is left out; the fate stands without it.
fn if_affordable<T>(work: OrHalt<Option<T>>) -> OrHalt<Option<T>> {
    match work {
        Err(Halt::Limit(Limit::TimeLimit | Limit::Memory)) => Ok(None),
        work => work,
    }
}
