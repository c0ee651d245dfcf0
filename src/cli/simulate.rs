//! `tracescape simulate`

use std::path::PathBuf;

use super::prepare::report_written;
use super::{WrongUsage, terminal};
use crate::import::simulate::Simulation;
use crate::prepare;

/// Makes a run of a well-known program on a modelled machine, with a fault if you like.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tracescape simulate stencil --grid 8x8x8 --slow plane:z=3 -o plane.tscape
  tracescape simulate stencil --grid 8x8x8 --slow block:x=2-3,y=4-6 --during 5:15 -o block.tscape
  tracescape simulate wavefront --grid 16x16 --slow rank:27 --factor 3 -o wave.tscape
  tracescape simulate master-worker --grid 32 -o farm.tscape
  tracescape simulate stencil --grid 8x8 --total-ms 100 --serial 0.05 -o amdahl.tscape
  tracescape simulate counters --grid 8 --iterations 2000 --apart 16 -o sharing.tscape")]
pub(super) struct Simulate {
    /// The file to write.
    #[arg(short, long, value_name = "RUN.tscape")]
    output: PathBuf,
    #[command(flatten)]
    simulation: Simulation,
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<()> {
        self.simulation.check().map_err(WrongUsage)?;
        let run = terminal::with_progress(|progress| prepare::simulate_to(&self.simulation, &self.output, progress))?;
        report_written(&self.output, &run)
    }
}
