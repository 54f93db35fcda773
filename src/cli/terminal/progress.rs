//! A progress bar on standard error, for work that turns out to be long.

use std::{
    io::{self, IsTerminal},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);

/// How often the bar is drawn; there is no use in updating it more often.
pub const REFRESH: Duration = Duration::from_millis(200);

/// The bar's length, in steps.
const STEPS: u64 = 1000;

/// Past a century, the time left is not worth a number.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// A bar that appears after half a second, only on a terminal, and is wiped when dropped.
#[derive(Debug)]
pub struct Progress {
    bar: Option<ProgressBar>,
    /// Held while drawing, so that nothing is drawn after the bar is wiped.
    finished: Arc<Mutex<bool>>,
}

impl Progress {
    pub fn start(quiet: bool) -> Self {
        let wanted = !quiet && io::stderr().is_terminal();
        let progress = Self {
            bar: wanted.then(|| ProgressBar::hidden().with_style(style(false))),
            finished: Arc::default(),
        };
        if let Some(bar) = progress.bar.clone() {
            let finished = Arc::clone(&progress.finished);
            // Nothing joins this thread, so short work never waits for it. Without it there is no bar.
            let _ = thread::Builder::new().spawn(move || draw(&bar, &finished));
        }
        progress
    }

    /// Whether updates will be seen. If not, there is no need to work them out.
    pub fn is_wanted(&self) -> bool {
        self.bar.is_some()
    }

    /// Sets the line of text, and the share of the work done since `start`, from 0 to 1, if known.
    pub fn update(&self, done: Option<f64>, text: impl Into<String>) {
        let Some(bar) = &self.bar else { return };
        if let Some(done) = done.map(|done| done.clamp(0.0, 1.0)) {
            if bar.length().is_none() {
                bar.set_length(STEPS);
                bar.set_style(style(true));
            }
            bar.set_position((done * STEPS as f64) as u64);
            bar.set_prefix(time_left(bar.elapsed(), done));
        }
        bar.set_message(text.into());
    }

    /// Takes the bar off the screen while `print` writes to the terminal.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        *self.finished.lock().unwrap_or_else(PoisonError::into_inner) = true;
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

fn draw(bar: &ProgressBar, finished: &Mutex<bool>) {
    thread::sleep(DELAY);
    while let Some(drawing) = finished.lock().ok().filter(|finished| !**finished) {
        if bar.is_hidden() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.tick();
        drop(drawing);
        thread::sleep(REFRESH);
    }
}

fn style(has_end: bool) -> ProgressStyle {
    let template = match has_end {
        true => "{elapsed_precise} [{bar:30}] {percent}%  {prefix}\n{wide_msg}",
        false => "{elapsed_precise} {spinner}\n{wide_msg}",
    };
    ProgressStyle::with_template(template)
        .expect("the template is well formed")
        .progress_chars("=> ")
}

fn time_left(elapsed: Duration, done: f64) -> String {
    match Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - done) / done) {
        Ok(left) if left < CENTURY => format!("{} left", HumanDuration(left)),
        _ if done == 0.0 => String::new(),
        _ => "centuries left at this speed".into(),
    }
}
