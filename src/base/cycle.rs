//! Brent's cycle finder: once generations repeat, any number of them is cheap.

/// Watches generations, each kept as a `T`. It must be made anew after an edit.
pub(crate) struct Cycle<T> {
    /// How often to look. It is even, for alternating rules.
    interval: u64,
    earlier: Option<T>,
    /// The generations since `earlier`, and how many it is kept for.
    age: u64,
    patience: u64,
    pub period: Option<u64>,
}

impl<T> Cycle<T> {
    pub fn new(interval: u64) -> Self {
        Self {
            interval,
            earlier: None,
            age: 0,
            patience: interval,
            period: None,
        }
    }

    /// Watches every generation for a return to `earlier`, which is never replaced.
    pub fn back_to(earlier: T) -> Self {
        Self {
            earlier: Some(earlier),
            patience: u64::MAX,
            ..Self::new(1)
        }
    }

    /// The generation that later ones are compared with.
    pub fn earlier(&self) -> Option<&T> {
        self.earlier.as_ref()
    }

    /// The generations until the next look, which a step must not pass.
    pub fn until_next_look(&self) -> u64 {
        self.interval - self.age % self.interval
    }

    /// Takes note of a step, with ways to compare the present generation and to copy it.
    pub fn observe(
        &mut self,
        generations: u64,
        equals: impl FnOnce(&T) -> bool,
        copy: impl FnOnce() -> T,
    ) {
        self.age += generations;
        if generations == 0 || self.period.is_some() || !self.age.is_multiple_of(self.interval) {
            return;
        }
        if self.earlier.as_ref().is_some_and(equals) {
            self.period = Some(self.age);
        } else if self.age >= self.patience {
            self.earlier = None;
            (self.earlier, self.age, self.patience) = (Some(copy()), 0, self.patience * 2);
        }
    }
}
