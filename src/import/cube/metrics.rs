//! The metrics whose values can be summed, and how those are stored.

use super::anchor::{Anchor, Element, Tag};

/// Which call path a row is of, and whether its values include those of its callees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// In depth-first order.
    Exclusive,
    /// A root, then its children, then the children of each of those in turn, depth first.
    Inclusive,
    /// Exclusive, in the order of the ids.
    Simple,
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Float,
    Signed(usize),
    Unsigned(usize),
}

impl Number {
    /// Minima, maxima and values of several parts are none.
    fn of(name: &str) -> Option<Self> {
        Some(match name {
            "DOUBLE" | "FLOAT" => Self::Float,
            "INT64" | "INTEGER" | "SIGNED INTEGER" => Self::Signed(8),
            "INT32" | "INT" | "SIGNED INT" => Self::Signed(4),
            "INT16" | "SHORT INT" | "SIGNED SHORT INT" => Self::Signed(2),
            "INT8" => Self::Signed(1),
            "UINT64" | "UNSIGNED INTEGER" => Self::Unsigned(8),
            "UINT32" | "UNSIGNED INT" => Self::Unsigned(4),
            "UINT16" | "UNSIGNED SHORT INT" => Self::Unsigned(2),
            "UINT8" | "CHAR" => Self::Unsigned(1),
            _ => return None,
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::Float => 8,
            Self::Signed(size) | Self::Unsigned(size) => size,
        }
    }

    /// The value whose bytes make up `bits`.
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Float => f64::from_bits(bits),
            Self::Signed(size) => ((bits as i64) << (64 - 8 * size) >> (64 - 8 * size)) as f64,
            // A counter that was taken below zero has wrapped around.
            Self::Unsigned(_) => (bits as i64).max(0) as f64,
        }
    }
}

pub(super) struct Metric {
    id: u32,
    pub name: String,
    pub unit: String,
    pub layout: Layout,
    pub number: Number,
    /// Whether it is a part of another metric, whose values include its own.
    pub is_nested: bool,
}

impl Metric {
    /// Those that are no formula and can be summed, each once.
    pub fn all(anchor: &Anchor) -> Vec<Self> {
        let mut metrics: Vec<_> = anchor[Tag::Metric].iter().filter_map(Self::of).collect();
        metrics.sort_by_key(|metric| metric.id);
        metrics.dedup_by_key(|metric| metric.id);
        metrics
    }

    fn of(element: &Element) -> Option<Self> {
        let layout = match &*element.get("type").to_ascii_uppercase() {
            "EXCLUSIVE" | "" => Layout::Exclusive,
            "INCLUSIVE" => Layout::Inclusive,
            "SIMPLE" => Layout::Simple,
            _ => return None,
        };
        let name = element.get("uniq_name");
        // Converters spell the two that every profile has in their own ways.
        let name = ["time", "visits"].into_iter().find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name);
        let unit = match element.get("uom") {
            "sec" | "seconds" => "s",
            "bytes" => "B",
            "occ" | "#" => "",
            other => other,
        };
        Some(Self {
            id: element.number("id")?,
            name: name.to_owned(),
            unit: unit.to_owned(),
            layout,
            number: Number::of(&element.get("dtype").to_ascii_uppercase())?,
            is_nested: element.parent.is_some(),
        })
    }

    /// Whether it is the one that gives the run its time.
    pub fn is_time(&self) -> bool {
        self.name == "time"
    }

    pub fn file(&self, extension: &str) -> String {
        format!("{}.{extension}", self.id)
    }
}
