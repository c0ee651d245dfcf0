//! Which object each address belongs to.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::run::memory::DataObject;

/// Memory with no name is cut into objects of this size.
const NAMELESS_BYTES: u64 = 1 << 20;

/// A variable or a heap block, or what lies between two of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub object: u32,
    /// Where offsets count from, and the length that is cut into parts.
    pub origin: u64,
    pub size: u64,
    /// The first and the last address that it is known to hold.
    pub first: u64,
    pub last: u64,
}

#[derive(Default)]
pub(super) struct AddressMap {
    pub objects: Vec<DataObject>,
    /// By their first addresses. None overlaps another.
    named: BTreeMap<u64, Extent>,
    nameless: HashMap<u64, u32>,
    /// Counts the changes, after which what was looked up no longer holds.
    pub version: u64,
}

impl AddressMap {
    pub fn add_object(&mut self, name: String, address: u64, is_named: bool) -> u32 {
        self.objects.push(DataObject { name, address, size: if is_named { 0 } else { NAMELESS_BYTES }, is_named });
        self.objects.len() as u32 - 1
    }

    /// Gives `size` bytes at `address` to `object`. What they overlap has been freed.
    pub fn assign(&mut self, object: u32, address: u64, size: u64) {
        let Some(last) = size.checked_sub(1).map(|rest| address.saturating_add(rest)) else { return };
        while let Some(old) = self.named.range(..=last).next_back().filter(|old| old.1.last >= address) {
            self.named.remove(&{ *old.0 });
        }
        self.named.insert(address, Extent { object, origin: address, size, first: address, last });
        let largest = &mut self.objects[object as usize].size;
        *largest = size.max(*largest);
        self.version += 1;
    }

    pub fn named_at(&self, address: u64) -> Option<Extent> {
        self.named.range(..=address).next_back().map(|entry| *entry.1).filter(|extent| extent.last >= address)
    }

    /// The variables and blocks that hold any address from `first` to `last`, the highest first.
    pub fn named_within(&self, first: u64, last: u64) -> impl Iterator<Item = Extent> {
        self.named.range(..=last).rev().map(|entry| *entry.1).take_while(move |extent| extent.last >= first)
    }

    pub fn find(&mut self, address: u64) -> Extent {
        if let Some(named) = self.named_at(address) {
            return named;
        }
        let origin = address - address % NAMELESS_BYTES;
        let known = self.nameless.get(&origin).copied();
        let object = known.unwrap_or_else(|| self.add_object(format!("memory at {origin:#x}"), origin, false));
        self.nameless.insert(origin, object);
        let first = self.named.range(..address).next_back().map_or(0, |below| below.1.last + 1);
        let last = self.named.range(address..).next().map_or(u64::MAX, |above| above.0 - 1);
        let size = NAMELESS_BYTES;
        Extent { object, origin, size, first: first.max(origin), last: last.min(origin + (size - 1)) }
    }

    /// Such as `stats+64`, or else the address.
    pub fn name_of(&self, address: u64) -> String {
        let Some(Extent { object, origin, .. }) = self.named_at(address) else { return format!("{address:#x}") };
        let DataObject { name, address: first_block, .. } = &self.objects[object as usize];
        match address - origin {
            _ if origin != *first_block => format!("{name} at {address:#x}"),
            0 => name.clone(),
            offset => format!("{name}+{offset}"),
        }
    }
}
