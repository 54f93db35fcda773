//! The rules in which a pattern runs the same: those that agree on every transition that it uses.

use super::{
    Rule,
    notation::{birth_survival::Notation, hensel},
    transition::{CENTRE, FULL, Neighbourhood, Transition},
};

/// The neighbourhoods that have occurred under a rule.
pub(crate) struct UsedTransitions<'a> {
    rule: &'a Rule,
    is_used: [bool; 512],
}

impl<'a> UsedTransitions<'a> {
    /// Empty space always occurs, and under a B0 rule so does full space.
    pub fn new(rule: &'a Rule) -> Self {
        let mut is_used = [false; 512];
        is_used[0] = true;
        is_used[usize::from(FULL)] = rule.transition.is_alive_next(0);
        Self { rule, is_used }
    }

    /// Notes a neighbourhood of the cells that differ from the background.
    pub fn note(&mut self, around: Neighbourhood, is_odd: bool) {
        let rule = &self.rule.transition;
        let is_inverted = rule.is_alive_next(0) && (is_odd || rule.is_alive_next(FULL));
        self.is_used[usize::from(if is_inverted { around ^ FULL } else { around })] = true;
    }

    /// The least and the greatest B/S rule, on the rule's own neighbours.
    pub fn totalistic_range(&self) -> Option<(Rule, Rule)> {
        let notation = match self.rule.notation {
            own @ (Notation::Hexagonal | Notation::VonNeumann) => own,
            _ => Notation::Moore,
        };
        self.range(notation, |around| {
            (around & CENTRE) | (around & notation.neighbours()).count_ones() as Neighbourhood
        })
    }

    /// The least and the greatest rule in Hensel's notation.
    pub fn isotropic_range(&self) -> Option<(Rule, Rule)> {
        self.range(Notation::Moore, |around| {
            (hensel::orientations(around).into_iter()).fold(around, Neighbourhood::min)
        })
    }

    /// The range among the rules that treat all neighbourhoods of a class alike. There is none if the
    /// pattern needs two of one class to differ.
    fn range(
        &self,
        notation: Notation,
        class: impl Fn(Neighbourhood) -> Neighbourhood,
    ) -> Option<(Rule, Rule)> {
        let mut needs = [None; 512];
        for around in (0..=FULL).filter(|&around| self.is_used[usize::from(around)]) {
            let lives = self.rule.transition.is_alive_next(around);
            if needs[usize::from(class(around))].replace(lives) == Some(!lives) {
                return None;
            }
        }
        let with_others = |live| Rule {
            transition: Transition::from_fn(|at| needs[usize::from(class(at))].unwrap_or(live)),
            notation,
            ..self.rule.two_state()
        };
        Some((with_others(false), with_others(true)))
    }
}
