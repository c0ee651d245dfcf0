//! What Pajé leaves to its producers: the unit of time, which links are messages, and which
//! containers are ranks, hosts and helpers.

use memchr::memmem;

use crate::run::Kind;
use crate::run::text::whole_number;
use crate::run::time::TimeUnit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    StarPu,
    EzTrace,
    /// SimGrid, Akypuera and all others.
    Plain,
}

impl Dialect {
    /// Tells the producer by the container types that it declares.
    pub fn of(head: &[u8]) -> Self {
        let line_start = |at: usize| memchr::memrchr(b'\n', &head[..at]).map_or(0, |end| end + 1);
        let mentions = |word: &str| memmem::find_iter(head, word).take(64).any(|at| head[line_start(at)] != b'#');
        if mentions("MPIroot") || mentions("\"Memory Node State\"") {
            Self::StarPu
        } else if mentions("CT_Thread") {
            Self::EzTrace
        } else {
            Self::Plain
        }
    }

    pub fn unit(self) -> TimeUnit {
        if self == Self::Plain { TimeUnit::S } else { TimeUnit::Ms }
    }

    /// Whether links of the type `name` are point-to-point messages.
    pub fn is_message(self, name: &str, mut is_type: impl FnMut(&str) -> bool) -> bool {
        const OTHER_ARROWS: [&str; 9] =
            ["collective", "migrat", "actor_", "vm_link", "process_link", "openmp", "monitor", "t-t sync", "topology"];
        // SimGrid draws its platform with link types such as `0-HOST1-LINK2`, named after their ends.
        let names_end = |part: &str| {
            (1..part.len().min(64))
                .filter_map(|cut| part.split_at_checked(cut))
                .any(|(own_type, number)| whole_number(number.as_bytes()).is_some() && is_type(own_type))
        };
        let is_platform = name.split('-').count() >= 3 && name.rsplit('-').take(2).all(names_end);
        let name = name.to_lowercase();
        match self {
            Self::StarPu => name.contains("mpi"),
            _ => !is_platform && !OTHER_ARROWS.iter().any(|word| name.contains(word)),
        }
    }

    /// What a container called `name`, of the type `type_name` in lower case, stands for.
    pub fn role(self, type_name: &str, name: &str) -> Role {
        const HELPERS: [&str; 6] = ["link", "router", "memory ", "communication thread", "monitor", "scheduler"];
        let name = name.to_lowercase();
        if let Some(rank) = ["rank", "p#", "mpi rank", "process"].iter().find_map(|word| number_after(word, &name)) {
            Role::Process(Some(rank))
        } else if self == Self::StarPu && type_name == "program" {
            Role::Process(name.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok()))
        } else if self == Self::StarPu && type_name == "worker" {
            let is_gpu = ["cuda", "opencl", "hip"].iter().any(|driver| name.contains(driver));
            Role::Worker(if is_gpu { Kind::Gpu } else { Kind::Worker })
        } else if ["process", "proc"].contains(&type_name) {
            Role::Process(None)
        } else if let Some(rank) = actor_rank(&name).filter(|_| type_name == "actor") {
            Role::ActorOf(rank)
        } else if ["host", "node", "machine"].contains(&type_name) {
            Role::Host
        } else if HELPERS.iter().any(|word| type_name.contains(word))
            || self == Self::StarPu && type_name == "user thread"
        {
            Role::Helper
        } else {
            Role::Other
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Host,
    /// A process, with its rank if the name tells it.
    Process(Option<u32>),
    /// A StarPU worker, which is one processor together with the thread that holds it.
    Worker(Kind),
    /// SimGrid's second view of a rank, which it writes when it traces actors too.
    ActorOf(u32),
    Helper,
    Other,
}

/// SimGrid calls the actor of a rank `RANK-PID`.
fn actor_rank(name: &str) -> Option<u32> {
    name.split_once('-')?.0.parse().ok()
}

fn number_after(word: &str, name: &str) -> Option<u32> {
    name.strip_prefix(word)?.trim_start_matches(['-', '_', ' ']).parse().ok()
}
