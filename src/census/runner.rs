//! Taking soups to their ends, on one thread.
//!
//! A soup starts in one of the [`Slots`], and goes on in the [`UniverseStage`] if it is not proved there.

use std::{array, cmp::Reverse, mem, ops::Range, sync::Arc};

use hashbrown::HashMap;

use super::{
    proof::Prover,
    settings::Settings,
    shard::Shard,
    slots::{Exit, Slots, Soup},
    strips::SLOTS,
    tally::{Count, EXAMPLES, Tally},
    universe_stage::UniverseStage,
};
use crate::{
    analysis::{
        budget::{Budget, Halt, Limit, OrHalt, Runner},
        fate::{
            ash::OrbitCache, classify::Verdict, ending::Ending, lifespan::lifespan, machine::Proved,
        },
        objects::split::Splitter,
        orbit::ListRule,
    },
    base::{error::Error, interrupt::CancelToken},
    engine::Options,
    kernel::Kernel,
    pattern::Pattern,
};

/// Few soups take longer than this to be proved once they have settled.
const USUAL_DELAY: u64 = 512;

/// What became of the soups at some positions of a slice.
#[derive(Debug, Default)]
pub(super) struct Batch {
    pub positions: Range<u64>,
    /// It has no lifespans.
    pub tally: Tally,
    /// The soups that settled, each after a generation by which it had.
    pub settled: Vec<(Reverse<u64>, u64)>,
}

pub(super) struct SoupRunner {
    settings: Settings,
    kernel: Kernel,
    budget: Budget,
    /// Whether the memory is a share of the user's limit, which must not decide what becomes of a soup.
    has_memory_limit: bool,
    /// They are taken out for use, and put back only if all are empty again.
    slots: Option<Slots>,
    orbits: OrbitCache,
    splitter: Splitter,
    /// The batch in hand, and its objects.
    batch: Batch,
    objects: HashMap<Arc<str>, Count<EXAMPLES>>,
}

impl SoupRunner {
    pub fn new(
        settings: &Settings,
        kernel: &Kernel,
        memory: Option<usize>,
        cancel: Option<CancelToken>,
    ) -> Self {
        let rule = ListRule::of(&Pattern::new().with_rule(settings.rule.clone()));
        let budget = Budget::new()
            .max_generations(settings.max_generations)
            .max_population(settings.max_population)
            .time_limit(None)
            .options(Options {
                memory,
                ..Options::new().threads(1)
            });
        Self {
            settings: settings.clone(),
            budget: cancel.iter().fold(budget, Budget::cancel_on),
            has_memory_limit: memory.is_some(),
            slots: None,
            kernel: kernel.clone(),
            splitter: Splitter::new(&rule),
            orbits: OrbitCache::new(rule),
            batch: Batch::default(),
            objects: HashMap::new(),
        }
    }

    /// Runs the soups at these positions. If it is cancelled or short of memory, the batch is empty.
    pub fn batch(&mut self, shard: Shard, positions: Range<u64>) -> Result<Batch, Error> {
        let (budget, kernel) = (self.budget.clone(), self.universe_kernel());
        let runner = Runner {
            kernel: kernel.as_ref(),
            ..budget.start()
        };
        let finished = self.run(&mut positions.clone().map(|at| shard.soup(at)), &runner);
        let mut batch = mem::take(&mut self.batch);
        let named = |(code, count): (Arc<str>, _)| (code.to_string(), count);
        batch.tally.objects = self.objects.drain().map(named).collect();
        match finished {
            Ok(()) => Ok(Batch { positions, ..batch }),
            Err(Halt::Limit(_)) => Ok(Batch {
                positions: positions.start..positions.start,
                ..Batch::default()
            }),
            Err(Halt::Error(error)) => Err(error),
        }
    }

    /// The exact lifespan of a soup that is known to have settled by the end of `range`, unless it is
    /// short of the start. It fails at a limit that stops the search.
    pub fn lifespan(&mut self, soup: u64, range: Range<u64>) -> OrHalt<Option<u64>> {
        let (budget, kernel) = (self.budget.clone(), self.universe_kernel());
        let runner = Runner {
            kernel: kernel.as_ref(),
            ..budget.start()
        };
        let mut delay = USUAL_DELAY;
        loop {
            let from = range
                .end
                .saturating_sub(delay)
                .max(range.start.saturating_sub(1));
            match self.lifespan_from(soup, from, &runner) {
                Ok(Some((time @ 1.., 0))) if time >= range.start => delay *= 8,
                Ok(Some((1.., 0)) | None) => return Ok(None),
                Ok(Some((time, rest))) => return Ok(Some(time + rest)),
                Err(Halt::Limit(limit)) if !self.stops_at(limit) => return Ok(None),
                Err(halt) => return Err(halt),
            }
        }
    }

    /// Runs the soup to a generation no later than `from`, and returns that generation and the lifespan
    /// counted from there. Gliders that escape before then cannot change the lifespan.
    fn lifespan_from(
        &mut self,
        number: u64,
        from: u64,
        runner: &Runner,
    ) -> OrHalt<Option<(u64, u64)>> {
        let mut start;
        let verdict;
        if let Some(mut slots) = self.take_slots() {
            let mut soup = slots.start(0, number);
            start = (0, slots.pattern(0));
            let exit = loop {
                // A lifespan needs every cell. So before the soup can pass `from`, it is copied as the
                // start, and no more gliders are taken off.
                if soup.takes_gliders_off && soup.next_time() > from {
                    (start, soup.takes_gliders_off) = ((soup.time, slots.pattern(0)), false);
                }
                slots.advance();
                if let Some(exit) = slots.look(0, &mut soup, &mut self.orbits, runner)? {
                    break exit;
                }
            };
            verdict = match exit {
                // It settled before `from`, so the caller must try an earlier one.
                Exit::Proved if soup.takes_gliders_off => {
                    slots.clear(0);
                    self.slots = Some(slots);
                    return Ok(Some((soup.time, 0)));
                }
                Exit::Proved => {
                    let Ok(ash) = slots.prover.ash(&self.orbits.rule, runner)? else {
                        return Ok(None);
                    };
                    Verdict::Ends(Ending::of_parts(ash, soup.time, &self.orbits.rule))
                }
                Exit::Unfinished => {
                    if soup.takes_gliders_off {
                        start = (soup.time, slots.pattern(0));
                    }
                    self.universe_stage(runner)
                        .verdict(&slots.pattern(0), soup.time)?
                }
            };
            slots.clear(0);
            self.slots = Some(slots);
        } else {
            start = (0, self.settings.soup(number));
            verdict = self.universe_stage(runner).verdict(&start.1, 0)?;
        }
        let (Verdict::Ends(mut ending), (time, pattern)) = (verdict, start) else {
            return Ok(None);
        };
        ending.time -= time;
        let tiles = UniverseStage::on_tiles(runner);
        let (rest, _) = lifespan(&pattern, ending.time, &ending, &tiles)?;
        Ok(Some((time, rest)))
    }

    fn take_slots(&mut self) -> Option<Slots> {
        let new = || Slots::new(&self.settings, self.kernel.clone(), &self.splitter);
        Slots::can_run(&self.settings).then(|| self.slots.take().unwrap_or_else(new))
    }

    /// On a bounded grid, a kernel that is past its warm-up would generate code at every load.
    fn universe_kernel(&self) -> Option<Kernel> {
        (!self.settings.rule.is_bounded()).then(|| self.kernel.clone())
    }

    fn stops_at(&self, limit: Limit) -> bool {
        limit == Limit::Cancelled || (limit == Limit::Memory && self.has_memory_limit)
    }

    fn universe_stage<'a>(&'a mut self, runner: &'a Runner) -> UniverseStage<'a> {
        UniverseStage {
            settings: &self.settings,
            budget: &self.budget,
            orbits: &mut self.orbits,
            runner,
        }
    }

    fn run(&mut self, numbers: &mut dyn Iterator<Item = u64>, runner: &Runner) -> OrHalt<()> {
        let Some(mut slots) = self.take_slots() else {
            for number in numbers {
                let mut soup = Soup::default();
                soup.number = number;
                let counted = self.finish(&mut soup, &self.settings.soup(number), runner);
                self.note_limit(number, counted)?;
            }
            return Ok(());
        };
        let mut soups: [Option<Soup>; SLOTS] = array::from_fn(|_| None);
        loop {
            for (slot, occupant) in soups.iter_mut().enumerate() {
                if let Some(soup) = occupant {
                    let counted = match slots.look(slot, soup, &mut self.orbits, runner) {
                        Ok(None) => continue,
                        Ok(Some(Exit::Proved)) => self.count_proved(soup, &slots.prover, runner),
                        Ok(Some(Exit::Unfinished)) => {
                            self.finish(soup, &slots.pattern(slot), runner)
                        }
                        Err(halt) => Err(halt),
                    };
                    self.note_limit(soup.number, counted)?;
                    slots.clear(slot);
                }
                *occupant = numbers.next().map(|number| slots.start(slot, number));
            }
            if soups.iter().all(Option::is_none) {
                self.slots = Some(slots);
                return Ok(());
            }
            runner.check()?;
            slots.advance();
        }
    }

    fn count_proved(&mut self, soup: &mut Soup, prover: &Prover, runner: &Runner) -> OrHalt<()> {
        let mut population = 0;
        for orbit in prover.orbits() {
            self.splitter.objects(orbit, runner)?;
            population += orbit.cells.len() as u64;
        }
        if population > self.settings.max_population {
            return Err(Halt::Limit(Limit::Population));
        }
        let codes = prover
            .orbits()
            .flat_map(|orbit| orbit.objects.get())
            .flatten();
        self.count(soup, codes);
        Ok(())
    }

    /// Takes a soup that is now `pattern` to its end on the plane, and counts it.
    fn finish(&mut self, soup: &mut Soup, pattern: &Pattern, runner: &Runner) -> OrHalt<()> {
        let mut verdict = self.universe_stage(runner).verdict(pattern, soup.time)?;
        let emits =
            matches!(&verdict, Verdict::Machine(proved) if !proved.machine.emits.is_empty());
        if emits && !soup.escaped.is_empty() {
            // Some of the gliders that were taken off may be the machine's own.
            soup.escaped.clear();
            let whole = self.settings.soup(soup.number);
            verdict = self.universe_stage(runner).classify(&whole, 0)?;
        }
        let Verdict::Ends(ending) = verdict else {
            self.count_growing(soup, verdict);
            return Ok(());
        };
        soup.time = ending.time;
        match ending.objects(&self.splitter, runner)? {
            Some(codes) => self.count(soup, codes.iter()),
            None if self.settings.rule.is_bounded() => {
                self.batch.tally.unnamed.note(soup.number);
                self.count(soup, [].iter());
            }
            None => self.batch.tally.undecided.note(soup.number),
        }
        Ok(())
    }

    /// Lists a soup that grows, and counts its machine and the ash beside that, if it is proved.
    fn count_growing(&mut self, soup: &Soup, verdict: Verdict) {
        self.batch.tally.growing.note(soup.number);
        if let Verdict::Machine(Proved {
            mut machine, ash, ..
        }) = verdict
        {
            // One kind of machine may go in any direction that the rule allows.
            let turns = self.orbits.rule.symmetries().iter();
            let shifts = turns.map(|turn| turn.apply((machine.dx, machine.dy).into()).into());
            (machine.dx, machine.dy) = shifts.max().unwrap_or_default();
            let machines = &mut self.batch.tally.machines;
            machines.entry(machine).or_default().note(soup.number);
            self.count_objects(soup, ash.iter());
        }
    }

    /// Counts a soup that had settled by its present generation.
    fn count<'a>(&mut self, soup: &'a Soup, codes: impl Iterator<Item = &'a Arc<str>>) {
        self.count_objects(soup, codes);
        self.batch.settled.push((Reverse(soup.time), soup.number));
    }

    fn count_objects<'a>(&mut self, soup: &'a Soup, codes: impl Iterator<Item = &'a Arc<str>>) {
        for code in codes.chain(&soup.escaped) {
            match self.objects.get_mut(code) {
                Some(count) => count.note(soup.number),
                None => (self.objects.entry(code.clone()).or_default()).note(soup.number),
            }
        }
    }

    /// Lists a soup that reached one of its own limits, and passes on whatever stops the search.
    fn note_limit(&mut self, soup: u64, outcome: OrHalt<()>) -> OrHalt<()> {
        match outcome {
            Err(Halt::Limit(Limit::Population)) => self.batch.tally.exploded.note(soup),
            Err(Halt::Limit(limit)) if !self.stops_at(limit) => {
                self.batch.tally.undecided.note(soup)
            }
            outcome => return outcome,
        }
        Ok(())
    }
}
