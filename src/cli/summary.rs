//! `tracescape summary`

use std::path::PathBuf;

use super::range_options::RangeOptions;
use super::terminal;
use crate::analysis;
use crate::prepare::{self, Options};
use crate::run::text::{counted, grouped, percent, prefixed, shortened, significant};
use crate::run::time::{exact, rounded};
use crate::run::{Run, TimeRange};

const MOST_REGIONS: usize = 15;

/// Prints what a run is and how efficient it was.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tracescape summary run.paje.gz
  tracescape summary run.tscape --from 250ms --to 40%
  tracescape summary run.tscape --json")]
pub(super) struct Summary {
    /// A trace or a prepared run.
    trace: PathBuf,
    /// Prints JSON, with every region and every digit.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    range: RangeOptions,
    #[command(flatten)]
    reading: Options,
}

impl Summary {
    pub fn run(self) -> anyhow::Result<()> {
        let run = terminal::with_progress(|progress| prepare::open(&self.trace, &self.reading, progress))?;
        terminal::note_repairs(&run);
        let window = self.range.resolve(&run, run.whole())?;
        let summary = analysis::Summary::of(&run, window).map_err(prepare::Error::at(&self.trace))?;
        if self.json {
            return terminal::print_json(&summary);
        }
        terminal::print([facts(&run, &summary, window), bands(&summary), regions(&summary)].concat())
    }
}

fn facts(run: &Run, summary: &analysis::Summary, window: TimeRange) -> Vec<String> {
    let ranks = (summary.ranks != summary.processors).then(|| format!(" in {}", counted(summary.ranks.into(), "rank")));
    let bytes =
        summary.messages.bytes.filter(|&bytes| bytes > 0).map(|bytes| format!(", {}", prefixed(bytes as f64, "B")));
    let counters: Vec<_> = summary.counters.iter().take(12).map(|name| shortened(name, 32)).collect();
    let known =
        summary.efficiency.named().into_iter().filter_map(|(name, value)| Some(format!("{name} {}", percent(value?))));
    let rows = [
        ("Format", summary.format.clone()),
        ("Duration", exact(run.catalog().duration)),
        ("Range", if window == run.whole() { String::new() } else { window.to_string() }),
        ("Processors", grouped(summary.processors.into()) + &ranks.unwrap_or_default()),
        ("Grid", format!("{} ({})", run.grid(), summary.grid_source.explanation())),
        ("Spans", grouped(summary.spans)),
        ("Messages", grouped(summary.messages.count) + &bytes.unwrap_or_default()),
        ("Other links", if summary.other_links > 0 { grouped(summary.other_links) } else { String::new() }),
        ("Counters", counters.join(", ") + if counters.len() < summary.counters.len() { ", …" } else { "" }),
        ("Efficiency", known.collect::<Vec<_>>().join(", ")),
    ];
    rows.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name:<12}{value}")).collect()
}

/// Sums over processors can be far longer than any one run.
fn summed(seconds: f64) -> String {
    if seconds < 1.0 { rounded((seconds * 1e9).round() as i64) } else { format!("{} s", significant(seconds, 4)) }
}

fn table(header: String, rows: impl Iterator<Item = String>) -> Vec<String> {
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() { rows } else { [vec![String::new(), header], rows].concat() }
}

fn bands(summary: &analysis::Summary) -> Vec<String> {
    let total: f64 = summary.bands_s.values().flatten().sum();
    let line = |band: &str, time: &str, share: &str| format!("{band:<12}{time:>12}{share:>10}");
    let rows = summary.bands_s.iter().filter_map(|(band, time)| {
        let time = time.filter(|&time| time > 0.0)?;
        Some(line(band.name(), &summed(time), &percent(time / total)))
    });
    table(line("Band", "Time", "Share"), rows)
}

fn regions(summary: &analysis::Summary) -> Vec<String> {
    let line =
        |name: &str, calls: &str, with: &str, without: &str| format!("{name:<34}{calls:>14}{with:>12}{without:>12}");
    let rows = summary.regions.iter().take(MOST_REGIONS).map(|region| {
        line(
            &shortened(&region.name, 32),
            &grouped(region.calls),
            &summed(region.inclusive_s),
            &summed(region.exclusive_s),
        )
    });
    let rest = summary.regions.len().saturating_sub(MOST_REGIONS);
    let more = (rest > 0).then(|| format!("and {rest} more, which --json lists"));
    table(line("Region", "Calls", "Inclusive", "Exclusive"), rows.chain(more))
}
