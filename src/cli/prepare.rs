//! `tracescape prepare`

use std::path::{Path, PathBuf};

use super::terminal;
use crate::prepare::{self, Options};
use crate::run::Run;
use crate::run::text::counted;

/// Reads a trace once, and keeps it as a .tscape run that opens at once.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tracescape prepare run.paje.gz -o run.tscape
  tracescape prepare run.trace --grid 16x4 --time-unit ms -o other.tscape")]
pub(super) struct Prepare {
    /// The trace: plain, gzip or zstd.
    trace: PathBuf,
    /// The file to write.
    #[arg(short, long, value_name = "RUN.tscape")]
    output: PathBuf,
    #[command(flatten)]
    reading: Options,
}

impl Prepare {
    pub fn run(self) -> anyhow::Result<()> {
        let run =
            terminal::with_progress(|progress| prepare::prepare(&self.trace, &self.output, &self.reading, progress))?;
        terminal::note_repairs(&run);
        report_written(&self.output, &run)
    }
}

pub(super) fn report_written(path: &Path, run: &Run) -> anyhow::Result<()> {
    let (processors, catalog) = (counted(run.processors().len() as u64, "processor"), run.catalog());
    let (spans, messages) = (counted(catalog.spans, "span"), counted(catalog.messages.count, "message"));
    terminal::print([format!("{}: {processors}, grid {}, {spans}, {messages}", path.display(), run.grid())])
}
