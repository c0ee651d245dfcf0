//! What each type of event becomes in the run, and what it is called there.

use super::labels::Labels;
use super::usual;
use crate::run::Band::{self, System, Wait};
use crate::run::builder::Counting;

pub(super) const APPLICATION: u64 = 40_000_001;
pub(super) const MPI_COLLECTIVE: u64 = 50_000_002;
/// The type that gives the source line of a function is this much above the function's.
pub(super) const SOURCE_OFFSET: u64 = 100;
/// The values with which a thread begins to take a lock and to release it. Others end either.
pub(super) const LOCK_CALLS: [u64; 2] = [3, 5];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// A value enters and 0 leaves.
    Call,
    Lock,
    Source,
    /// Each value holds until the next, and 0 is none.
    Phase,
    Mark,
    Counter(Counting),
    CollectiveBytes,
    /// Only the root of a collective call has it.
    CollectiveRoot,
    CollectiveCommunicator,
    Noise,
}

/// How the calls of a type are named.
enum Naming {
    /// By their value. The word is for one without a label.
    ByValue(&'static str),
    Fixed(&'static str, Option<Band>),
    Lock(&'static str),
}

fn naming(event_type: u64) -> Option<Naming> {
    use Naming::{ByValue, Fixed, Lock};
    Some(match event_type {
        40_000_000 | 40_000_027 => ByValue("system call"),
        40_000_002 => Fixed("Trace initialization", Some(System)),
        40_000_003 => Fixed("Flushing traces", Some(System)),
        40_000_004 => ByValue("I/O call"),
        40_000_040 => ByValue("memory call"),
        50_000_001..=50_000_005 => ByValue("MPI call"),
        60_000_001 => Fixed("omp parallel", None),
        60_000_002 | 60_000_053 => Fixed("omp workshare", None),
        60_000_005 => Fixed("omp barrier", Some(Wait)),
        60_000_006 | 60_000_007 => Lock("omp"),
        60_000_011 => Fixed("omp work dispatch", Some(System)),
        60_000_016 => Fixed("omp join", Some(Wait)),
        60_000_018..=60_000_020 | 60_000_023 | 60_000_059 => ByValue("function"),
        60_000_021 | 60_000_024 => Fixed("omp task creation", Some(System)),
        60_000_022 => Fixed("omp taskwait", Some(Wait)),
        60_000_025 => Fixed("omp taskgroup", None),
        60_000_029 => Fixed("omp taskloop", None),
        60_000_030 => Fixed("omp_set_num_threads", Some(System)),
        60_000_031 => Fixed("omp_get_num_threads", Some(System)),
        60_000_033 => Lock("omp ordered"),
        60_000_050 => Fixed("omp critical", None),
        60_000_051 => Fixed("omp atomic", None),
        60_000_052 => Fixed("omp loop", None),
        60_000_054 => Fixed("omp sections", None),
        60_000_055 => Fixed("omp single", None),
        60_000_056 => Fixed("omp master", None),
        61_000_000 => ByValue("pthread call"),
        63_000_001 => ByValue("CUDA call"),
        63_000_019 | 64_200_000 => ByValue("kernel"),
        64_000_000 | 64_100_000 => ByValue("OpenCL call"),
        _ => return None,
    })
}

pub(super) fn meaning(event_type: u64, labels: &Labels) -> Meaning {
    let label = labels.event_type(event_type);
    let is_extraes = (30_000_000..90_000_000).contains(&event_type);
    match (event_type, naming(event_type)) {
        (_, Some(Naming::Lock(_))) => Meaning::Lock,
        (_, Some(_)) => Meaning::Call,
        (60_000_118..=60_000_120 | 60_000_123 | 63_000_119, _) => Meaning::Source,
        (50_100_001, _) => Meaning::CollectiveBytes,
        (50_100_003, _) => Meaning::CollectiveRoot,
        (50_100_004, _) => Meaning::CollectiveCommunicator,
        // Samples, the whole application, the set of counters, a line of task creation, and callers.
        (30_000_000..=39_999_999 | APPLICATION | 42_009_999 | 60_000_124 | 70_000_000..90_000_000, _) => Meaning::Noise,
        // What `mallinfo` says.
        (46_000_000..=46_000_004, _) => Meaning::Counter(Counting::Level),
        (42_000_000..48_000_000, _) if label.map_or(event_type / 1_000_000 == 43, |it| it.starts_with("Absolute")) => {
            Meaning::Counter(Counting::RunningTotal)
        }
        // Hardware counters, and the MPI statistics of a trace of bursts.
        (42_000_000..48_000_000 | 54_000_000..54_001_000, _) => Meaning::Counter(Counting::SinceLastReading),
        _ if labels.value(event_type, 0).is_some_and(is_an_end) && !label.is_some_and(is_of_lines) => Meaning::Phase,
        _ if is_extraes => Meaning::Noise,
        _ if labels.has_values(event_type) => Meaning::Mark,
        _ => Meaning::Counter(Counting::Level),
    }
}

fn is_an_end(label: &str) -> bool {
    let word = label.split(' ').next().unwrap_or_default();
    ["end", "outside", "exit", "none"].iter().any(|end| word.eq_ignore_ascii_case(end))
}

fn is_of_lines(label: &str) -> bool {
    label.contains("line and file") || label.contains("code line")
}

/// The name of the span or the event that `value` begins, and its band if the name does not tell.
pub(super) fn region(event_type: u64, value: u64, labels: &Labels) -> (String, Option<Band>) {
    let own = labels.value(event_type, value).map(str::to_owned);
    match naming(event_type) {
        Some(Naming::Fixed(name, band)) => (name.to_owned(), band),
        Some(Naming::Lock(name)) if value == LOCK_CALLS[0] => (format!("{name} lock"), Some(Wait)),
        Some(Naming::Lock(name)) => (format!("{name} unlock"), Some(System)),
        Some(Naming::ByValue(word)) => {
            let usual = || usual::mpi_call(value).filter(|_| word == "MPI call");
            (own.or_else(usual).unwrap_or_else(|| format!("{word} {value}")), None)
        }
        None => {
            let label = labels.event_type(event_type).unwrap_or("event").trim_end_matches(':');
            let name = match own {
                Some(own) if own.eq_ignore_ascii_case("begin") => label.to_owned(),
                Some(own) => own,
                None => format!("{label} {value}"),
            };
            (name, None)
        }
    }
}

/// A hardware counter's label goes on with a description in brackets.
pub(super) fn counter_name(event_type: u64, labels: &Labels) -> String {
    let Some(label) = labels.event_type(event_type) else { return usual::counter(event_type) };
    let description = label.find(" ([").or_else(|| label.find(" [")).filter(|_| event_type >= 42_000_000);
    label[..description.unwrap_or(label.len())].to_owned()
}
