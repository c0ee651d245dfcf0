//! `tracescape predict`

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use serde::Serialize;

use super::summary::table;
use super::terminal;
use crate::analysis::{Actors, Changes, Network, Prediction, TracingCost};
use crate::prepare::{self, Options};
use crate::run::text::{counted, grouped, percent, prefixed, shortened, significant};
use crate::run::time::{rounded, seconds};
use crate::run::{Nanos, Run, TimeSpec};

/// Above this share of time that no dependency explains, the user is told.
const NOTABLE_SHARE: f64 = 0.1;

/// Replays a run with another balance, network, speed of a region or cost of tracing.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tracescape predict run.paje.gz --balanced
  tracescape predict run.paje.gz --latency 1us --bandwidth 25 --json
  tracescape predict run.tscape --faster computing=2 --network-factor 4 -o predicted.tscape
  tracescape predict run.tscape --event-cost 200ns")]
pub(super) struct Predict {
    /// A trace or a prepared run.
    trace: PathBuf,
    /// Prints JSON.
    #[arg(long)]
    json: bool,
    /// Spreads each iteration's work evenly.
    #[arg(long)]
    balanced: bool,
    /// Transfers take F times as long.
    #[arg(long, value_name = "F", value_parser = not_negative, conflicts_with_all = ["latency", "bandwidth"])]
    network_factor: Option<f64>,
    /// Transfers take no time.
    #[arg(long, conflicts_with_all = ["network_factor", "latency", "bandwidth"])]
    ideal_network: bool,
    /// The time of an empty message, such as 2us.
    #[arg(long, value_name = "T", value_parser = time)]
    latency: Option<Nanos>,
    /// The bandwidth, in 10⁹ bytes a second.
    #[arg(long, value_name = "GB/s", value_parser = positive)]
    bandwidth: Option<f64>,
    /// REGION, with its callees, runs F times as fast. It may be given several times.
    #[arg(long, value_name = "REGION=F", value_parser = speed_up)]
    faster: Vec<(String, f64)>,
    /// Takes the tracer's time out: T for each event, or what the trace suggests.
    #[arg(long, value_name = "T|auto", value_parser = event_cost)]
    event_cost: Option<EventCost>,
    /// Saves the predicted run, to be explored like any other.
    #[arg(short, long, value_name = "RUN.tscape")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Options,
}

/// With no time, it is to be estimated.
#[derive(Clone, Copy)]
struct EventCost(Option<Nanos>);

fn not_negative(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| (0.0..=1e12).contains(number));
    number.ok_or_else(|| format!("{text:?} is not a number from 0 to 1e12, such as 0.5 or 4"))
}

fn positive(text: &str) -> Result<f64, String> {
    let number = not_negative(text).ok().filter(|&number| number >= 1e-12);
    number.ok_or_else(|| format!("{text:?} is not a number from 1e-12 to 1e12, such as 0.5 or 4"))
}

fn time(text: &str) -> Result<Nanos, String> {
    match text.parse() {
        Ok(TimeSpec::Time(time)) => Ok(time),
        _ => Err(format!("{text:?} is not a time with a unit, such as 2us or 150ns")),
    }
}

fn speed_up(text: &str) -> Result<(String, f64), String> {
    let (region, factor) = text.rsplit_once('=').ok_or("write a region and a factor, such as relax=2")?;
    Ok((region.to_owned(), positive(factor)?))
}

fn event_cost(text: &str) -> Result<EventCost, String> {
    Ok(EventCost(if text.eq_ignore_ascii_case("auto") { None } else { Some(time(text)?) }))
}

#[derive(Serialize)]
struct Report {
    measured_s: f64,
    predicted_s: f64,
    speed_up: Option<f64>,
    changes: Vec<String>,
    balance_note: Option<&'static str>,
    unexplained_share: Option<f64>,
    network: Option<Network>,
    tracing_cost: Option<TracingCost>,
}

fn nanos(seconds: f64) -> Nanos {
    (seconds * 1e9).round() as Nanos
}

impl Predict {
    pub fn run(self) -> anyhow::Result<()> {
        let run = terminal::with_progress(|progress| prepare::open(&self.trace, &self.reading, progress))?;
        terminal::note_repairs(&run);
        let (actors, tracing_cost) = (Actors::of(&run), self.tracing_cost(&run)?);
        let changes = Changes {
            is_balanced: self.balanced,
            network_factor: self.network_factor.or(self.ideal_network.then_some(0.0)),
            latency: self.latency,
            bytes_per_s: self.bandwidth.map(|gigabytes| gigabytes * 1e9),
            faster: self.faster.clone(),
            event_cost: tracing_cost.as_ref().and_then(|cost| cost.event_cost_s).map(nanos),
        };
        let Prediction { duration, replay } =
            Prediction::of(&run, &actors, &changes).map_err(prepare::Error::at(&self.trace))?;
        if let Some(output) = &self.output {
            let replay = replay.as_ref().context("the run is a profile, which has no timeline to predict and save")?;
            let inputs: Vec<_> = [self.trace.clone()].into_iter().chain(self.reading.files()).collect();
            terminal::with_progress(|progress| {
                let builder = replay.to_builder(&run, &actors, progress).map_err(prepare::Error::at(&self.trace))?;
                prepare::save(builder, output, &inputs, progress)
            })?;
        }
        let measured = run.catalog().duration;
        let mut balance_note = None;
        if let Some(sharing) = replay.as_ref().and_then(|replay| replay.sharing) {
            let others = Changes { is_balanced: false, ..changes.clone() };
            let unbalanced = if others == Changes::default() {
                measured
            } else {
                Prediction::of(&run, &actors, &others).map_err(prepare::Error::at(&self.trace))?.duration
            };
            balance_note = sharing.note(duration > unbalanced);
        }
        let report = Report {
            measured_s: seconds(measured),
            predicted_s: seconds(duration),
            speed_up: (duration > 0).then(|| measured as f64 / duration as f64),
            changes: in_words(&changes),
            balance_note,
            unexplained_share: replay.as_ref().map(|replay| replay.unexplained),
            network: replay.and_then(|replay| replay.network),
            tracing_cost,
        };
        if self.json { terminal::print_json(&report) } else { terminal::print(self.lines(&report)) }
    }

    fn tracing_cost(&self, run: &Run) -> anyhow::Result<Option<TracingCost>> {
        let Some(EventCost(given)) = self.event_cost else { return Ok(None) };
        ensure!(run.catalog().has_timeline, "the run is a profile, which has no events to take a cost out of");
        let cost = TracingCost::of(run, given).map_err(prepare::Error::at(&self.trace))?;
        if let Some(why) = cost.why_unknown {
            let trace = self.trace.display();
            bail!("{trace}: the cost of an event cannot be estimated, as {why}. Give it, as in --event-cost 200ns");
        }
        if let Some(share) = cost.largest_share.filter(|&share| share > TracingCost::TOLERABLE_SHARE) {
            let share = percent(share);
            terminal::note(&format!("warning: tracing takes up to {share} of a thread's time. Record fewer events"));
        }
        Ok(Some(cost))
    }

    fn lines(&self, report: &Report) -> Vec<String> {
        let (measured, predicted) = (nanos(report.measured_s), nanos(report.predicted_s));
        let (gap, word) = ((predicted - measured).abs(), if predicted < measured { "sooner" } else { "later" });
        let difference = format!("{} ({}) {word}", rounded(gap), percent(gap as f64 / measured.max(1) as f64));
        let note = match report.unexplained_share {
            None => Some("A profile has no order of events: the run changes as its busiest processor's work".into()),
            Some(share) => (share > NOTABLE_SHARE).then(|| {
                format!("{} of the time is idle, or waiting whose cause the trace does not give", percent(share))
            }),
        };
        let rows = [
            ("Changes", Some(if report.changes.is_empty() { "none".into() } else { report.changes.join("; ") })),
            ("Measured", Some(rounded(measured))),
            ("Predicted", Some(format!("{}, {}", rounded(predicted), if gap == 0 { "the same" } else { &difference }))),
            ("Balance", report.balance_note.map(str::to_owned)),
            ("Network", report.network.map(fit)),
            ("Caution", note),
            ("Saved", self.output.as_ref().map(|output| output.display().to_string())),
        ];
        let rows = rows.into_iter().filter_map(|(name, value)| Some(format!("{name:<12}{}", value?)));
        rows.chain(report.tracing_cost.iter().flat_map(cost_lines)).collect()
    }
}

fn in_words(changes: &Changes) -> Vec<String> {
    let network = |factor: f64| match factor {
        0.0 => "transfers take no time".to_owned(),
        _ => format!("transfers take {factor} times as long"),
    };
    let single = [
        changes.is_balanced.then(|| "work is spread evenly".to_owned()),
        changes.network_factor.map(network),
        changes.latency.map(|latency| format!("the latency is {}", rounded(latency))),
        changes.bytes_per_s.map(|bandwidth| format!("the bandwidth is {}", prefixed(bandwidth, "B/s"))),
        changes.event_cost.map(|cost| format!("{} is taken out for each event", rounded(cost))),
    ];
    let faster =
        changes.faster.iter().map(|(name, factor)| format!("{name} runs {} times as fast", significant(*factor, 4)));
    single.into_iter().flatten().chain(faster).collect()
}

fn fit(network: Network) -> String {
    let latency = format!("latency {}", rounded(nanos(network.latency_s)));
    let figures = match network.bytes_per_s.map(|bandwidth| format!("bandwidth {}", prefixed(bandwidth, "B/s"))) {
        Some(bandwidth) if network.is_separated => format!("{latency} and {bandwidth}"),
        bandwidth => bandwidth.unwrap_or(latency),
    };
    let doubt = if network.is_separated { "" } else { "; they cannot tell latency from bandwidth" };
    let (messages, collectives) = (counted(network.messages, "message"), counted(network.collectives, "collective"));
    format!("measured {figures}, from {messages} and {collectives}{doubt}")
}

fn cost_lines(cost: &TracingCost) -> Vec<String> {
    let line =
        |name: &str, events: &str, tasks: &str, share: &str| format!("{name:<34}{events:>14}{tasks:>12}{share:>12}");
    let rows = cost.threads.iter().map(|thread| {
        let name = shortened(&format!("rank {}, {}", thread.rank, thread.name), 32);
        line(&name, &grouped(thread.events), &grouped(thread.tasks), &thread.share.map(percent).unwrap_or_default())
    });
    let counts = [(cost.event_count, "event"), (cost.task_count, "task"), (cost.thread_count, "thread")];
    let [events, tasks, threads] = counts.map(|(count, noun)| counted(count, noun));
    let source = if cost.is_estimated { "; the cost is the gap between the closest events" } else { "" };
    let totals = format!("{:<12}{events} and {tasks} on {threads}{source}", "Tracing");
    [vec![totals], table(line("Thread", "Events", "Tasks", "Tracing"), rows)].concat()
}
