//! Everything that a run writes: its series, its frames, its checkpoints and its result.

use std::time::Duration;

use sparselife::{Pattern, Summary, Universe, run::Event};

use super::{
    destination::Destination, progress::RunProgress, resume::Checkpointer, series::Series,
};
use crate::cli::{plot::Plot, terminal::progress::REFRESH};

#[derive(Debug)]
pub struct Recorder {
    pub destination: Option<Destination>,
    pub series: Option<Series>,
    pub plot: Option<Plot>,
    pub checkpointer: Option<Checkpointer>,
    /// Whether the latest sample has yet to get its frame. Resuming does not go back for it.
    pub is_sample_unfinished: bool,
}

impl Recorder {
    /// How often the run has to pause, if at all.
    pub fn pause_interval(&self, progress: &RunProgress) -> Option<Duration> {
        let is_watched = progress.bar.is_wanted() || self.series.is_some();
        is_watched.then_some(REFRESH)
    }

    pub fn observe(
        &mut self,
        event: Event,
        universe: &Universe,
        progress: &mut RunProgress,
    ) -> anyhow::Result<()> {
        match event {
            Event::Sample => self.sample(universe, progress),
            Event::Checkpoint => {
                let pattern = universe.snapshot();
                progress.bar.suspend(|| self.checkpoint(&pattern, false));
                Ok(())
            }
            _ => self.pause(universe, progress),
        }
    }

    fn sample(&mut self, universe: &Universe, progress: &RunProgress) -> anyhow::Result<()> {
        self.is_sample_unfinished = true;
        if let Some(plot) = &mut self.plot {
            plot.add(universe.generation(), universe.population());
        }
        if let Some(series) = &mut self.series
            && series.add(&universe.summary())?
        {
            progress.bar.suspend(|| series.flush())?;
        }
        if let Some(frames) = self
            .destination
            .as_mut()
            .filter(|output| output.takes_frames())
        {
            frames.save(&universe.snapshot())?;
        }
        self.is_sample_unfinished = false;
        Ok(())
    }

    fn pause(&mut self, universe: &Universe, progress: &mut RunProgress) -> anyhow::Result<()> {
        progress.update(universe);
        if let Some(series) = &mut self.series {
            progress.bar.suspend(|| series.flush())?;
        }
        Ok(())
    }

    /// Writes the checkpoint, if there is one, and says whether it now holds the pattern.
    fn checkpoint(&mut self, pattern: &Pattern, is_last: bool) -> bool {
        let curve = self.plot.as_ref().map(|plot| &plot.curve);
        (self.checkpointer.as_mut()).is_some_and(|checkpointer| {
            checkpointer.save(pattern, self.series.as_mut(), curve, is_last)
        })
    }

    /// Ends the series, with a row for a last generation that is not a sample. The checkpoint must
    /// come first: a run that is extended then drops that row, as an unbroken one never had it.
    pub fn close_series(&mut self, extra: Option<&Summary>) -> anyhow::Result<()> {
        let Some(series) = &mut self.series else {
            return Ok(());
        };
        extra.map(|row| series.add(row)).transpose()?;
        series.write_waiting()
    }

    pub fn saves_the_result(&self) -> bool {
        self.destination.is_some() || self.checkpointer.is_some()
    }

    pub fn is_stdout_taken(&self) -> bool {
        self.destination
            .as_ref()
            .is_some_and(Destination::is_stdout)
            || self.series.as_ref().is_some_and(Series::is_stdout)
    }

    /// Puts the last generation in the checkpoint and the output.
    pub fn save(&mut self, pattern: &Pattern, is_complete: bool) -> anyhow::Result<()> {
        let takes_frames = self
            .destination
            .as_ref()
            .is_some_and(Destination::takes_frames);
        if takes_frames && self.is_sample_unfinished {
            // If this fails, the checkpoint stays before the frame.
            self.save_output(pattern)?;
        }
        let is_resumable = self.checkpoint(pattern, true);
        // A run that was never broken would have no frame here.
        if takes_frames && is_resumable && !is_complete {
            return Ok(());
        }
        self.save_output(pattern)
    }

    fn save_output(&mut self, pattern: &Pattern) -> anyhow::Result<()> {
        (self.destination.as_mut()).map_or(Ok(()), |output| output.save_or_rescue(pattern))
    }
}
