//! The frame around every part of a store.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::run::Nanos;

/// The first bytes of a store. The line ends reveal a file that was copied as text.
pub const MAGIC: &[u8; 12] = b"\x89TSCAPE\r\n\x1a\n\0";
/// The format version that this release writes.
pub const VERSION: u32 = 1;
pub(super) const PREAMBLE_BYTES: usize = MAGIC.len() + size_of::<u32>();

pub(in crate::run) const CATALOG: [u8; 4] = *b"CATL";
pub(in crate::run) const PROCESSORS: [u8; 4] = *b"PROC";
pub(in crate::run) const NAMES: [u8; 4] = *b"NAME";
pub(in crate::run) const OPERATIONS: [u8; 4] = *b"OPER";
pub(in crate::run) const MEMORY: [u8; 4] = *b"MEMO";
pub(in crate::run) const SLICE: [u8; 4] = *b"SLIC";
pub(in crate::run) const MARKS: [u8; 4] = *b"MARK";
/// Messages by receiver. Their record's own tag is that of messages by sender.
pub(in crate::run) const RECEIVED: [u8; 4] = *b"RECV";
pub(super) const INDEX: [u8; 4] = *b"INDX";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct Header {
    pub tag: [u8; 4],
    /// The version of this tag's layout. Readers pass over tags and versions that they do not know.
    pub version: u32,
    pub first_row: u32,
    pub rows: u32,
    /// The chunk holds the records from this time up to the next chunk of the same rows.
    pub from: Nanos,
    /// The latest time that any of them reaches.
    pub until: Nanos,
    pub payload_bytes: u64,
    pub payload_checksum: u32,
    pub own_checksum: u32,
}

impl Header {
    pub const BYTES: usize = size_of::<Self>();
    pub const LAYOUT_VERSION: u32 = 1;

    /// This header with the tag, length and checksums for `payload`.
    pub fn sealed(mut self, tag: [u8; 4], payload: &[u8]) -> Self {
        self.tag = tag;
        self.version = Self::LAYOUT_VERSION;
        self.payload_bytes = payload.len() as u64;
        self.payload_checksum = crc32fast::hash(payload);
        self.own_checksum = self.expected_checksum();
        self
    }

    pub fn is_intact(&self) -> bool {
        self.own_checksum == self.expected_checksum()
    }

    fn expected_checksum(&self) -> u32 {
        crc32fast::hash(&bytemuck::bytes_of(self)[..Self::BYTES - size_of::<u32>()])
    }

    /// The bytes from this header to the next. Payloads are padded so that records stay aligned.
    pub fn stride(&self) -> Option<usize> {
        let payload = usize::try_from(self.payload_bytes).ok()?;
        payload.checked_next_multiple_of(8)?.checked_add(Self::BYTES)
    }
}
