//! POP's efficiency factors, and how they multiply.

use serde::{Deserialize, Serialize};

/// A factor of efficiency. Each is the product of those that it is the [`Factor::whole`] of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`about` explains each")]
pub enum Factor {
    Global,
    Parallel,
    LoadBalance,
    Communication,
    Serialisation,
    Transfer,
    Computation,
    Instructions,
    Ipc,
    Frequency,
}

impl Factor {
    /// All of them, each before its parts.
    pub const ALL: [Self; 10] = [
        Self::Global,
        Self::Parallel,
        Self::LoadBalance,
        Self::Communication,
        Self::Serialisation,
        Self::Transfer,
        Self::Computation,
        Self::Instructions,
        Self::Ipc,
        Self::Frequency,
    ];

    /// The factor that it is a part of.
    pub fn whole(self) -> Option<Self> {
        match self {
            Self::Global => None,
            Self::Parallel | Self::Computation => Some(Self::Global),
            Self::LoadBalance | Self::Communication => Some(Self::Parallel),
            Self::Serialisation | Self::Transfer => Some(Self::Communication),
            Self::Instructions | Self::Ipc | Self::Frequency => Some(Self::Computation),
        }
    }

    /// How many wholes are above it.
    pub fn depth(self) -> usize {
        std::iter::successors(self.whole(), |factor| factor.whole()).count()
    }

    /// Its name for people.
    pub fn title(self) -> &'static str {
        self.words().0
    }

    /// What makes it fall.
    pub fn about(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Global => ("global efficiency", "time is lost in any of the ways below"),
            Self::Parallel => ("parallel efficiency", "processors do other things than compute"),
            Self::LoadBalance => ("load balance", "some processors compute longer than others"),
            Self::Communication => ("communication", "even the busiest processor spends time not computing"),
            Self::Serialisation => ("serialisation", "processors would wait for each other on any network"),
            Self::Transfer => ("transfer", "data takes time on the network"),
            Self::Computation => ("computation scaling", "the same work takes more computing"),
            Self::Instructions => ("instruction scaling", "the same work takes more instructions"),
            Self::Ipc => ("IPC scaling", "fewer instructions finish in a cycle"),
            Self::Frequency => ("frequency scaling", "the processors run fewer cycles in a second"),
        }
    }
}
