//! A mapped store and the list of its chunks.

use std::fs::File;
use std::ops::Range;

use memmap2::{Mmap, MmapMut};

use super::Piece;
use super::chunk::{CATALOG, Header, INDEX, MAGIC, PREAMBLE_BYTES, VERSION};
use crate::run::{Error, Result};

/// A chunk that lies wholly inside the file. Its payload has not been checked.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    pub header: Header,
    pub offset: usize,
}

impl Chunk {
    pub fn payload(&self) -> Range<usize> {
        let start = self.offset + Header::BYTES;
        start..start + self.header.payload_bytes as usize
    }

    pub fn damaged(&self, what: &'static str) -> Error {
        Error::Damaged { offset: self.offset, what }
    }
}

/// A store as it stood at its last complete catalog.
pub(in crate::run) struct StoreFile {
    pub bytes: Mmap,
    chunks: Vec<Chunk>,
}

impl StoreFile {
    pub fn open(file: &File) -> Result<Self> {
        #[expect(unsafe_code, reason = "mapping a file cannot be safe")]
        // SAFETY: stores are only appended to or replaced by renaming, so mapped bytes never change.
        let bytes = unsafe { Mmap::map(file)? };
        Self::mapped(bytes)
    }

    /// A store that is in no file.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let mut aligned = MmapMut::map_anon(bytes.len())?;
        aligned.copy_from_slice(bytes);
        Self::mapped(aligned.make_read_only()?)
    }

    fn mapped(bytes: Mmap) -> Result<Self> {
        let version = bytes.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk);
        match version.copied().map(u32::from_le_bytes) {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => return Err(Error::NewerVersion(newer)),
            _ => return Err(Error::Damaged { offset: 0, what: "its first bytes are wrong" }),
        }
        let mut store = Self { bytes, chunks: Vec::new() };
        let (mut chunks, end) = match store.index() {
            Some(index) => store.walk(|number, _| index.get(number).copied()),
            None => store.walk(|_, offset| store.header_at(offset)),
        };
        let Some(catalog) = chunks.iter().rposition(|chunk| chunk.header.tag == CATALOG) else {
            return Err(Error::Damaged { offset: end, what: "it is cut short or overwritten" });
        };
        chunks.truncate(catalog + 1);
        store.chunks = chunks;
        Ok(store)
    }

    fn header_at(&self, offset: usize) -> Option<Header> {
        Some(bytemuck::pod_read_unaligned(self.bytes.get(offset..)?.get(..Header::BYTES)?))
    }

    /// The chunk with `header` at `offset`, and where the next one begins.
    fn chunk(&self, header: Header, offset: usize) -> Option<(Chunk, usize)> {
        let next = offset.checked_add(header.stride()?)?;
        (header.is_intact() && next <= self.bytes.len()).then_some((Chunk { header, offset }, next))
    }

    fn index(&self) -> Option<&[Header]> {
        let offset = usize::try_from(u64::from_le_bytes(*self.bytes.last_chunk()?)).ok()?;
        let header = self.header_at(offset).filter(|header| header.tag == INDEX)?;
        let payload = self.verified(&self.chunk(header, offset)?.0).ok()?;
        bytemuck::try_cast_slice(payload.split_last_chunk::<8>()?.0).ok()
    }

    /// Follows chunks from the start for as long as they are whole, and says where they end.
    fn walk(&self, header: impl Fn(usize, usize) -> Option<Header>) -> (Vec<Chunk>, usize) {
        let (mut chunks, mut offset) = (Vec::new(), PREAMBLE_BYTES);
        while let Some((chunk, next)) = header(chunks.len(), offset).and_then(|h| self.chunk(h, offset)) {
            chunks.push(chunk);
            offset = next;
        }
        (chunks, offset)
    }

    pub(super) fn tagged(&self, tag: [u8; 4]) -> impl DoubleEndedIterator<Item = &Chunk> {
        let known = move |chunk: &&Chunk| (chunk.header.tag, chunk.header.version) == (tag, Header::LAYOUT_VERSION);
        self.chunks.iter().filter(known)
    }

    pub fn pieces(&self, tag: [u8; 4]) -> impl Iterator<Item = Piece> {
        self.tagged(tag).copied().map(Piece::new)
    }

    pub fn has(&self, tag: [u8; 4]) -> bool {
        self.tagged(tag).next().is_some()
    }

    pub(super) fn verified(&self, chunk: &Chunk) -> Result<&[u8]> {
        let payload = &self.bytes[chunk.payload()];
        let intact = crc32fast::hash(payload) == chunk.header.payload_checksum;
        intact.then_some(payload).ok_or_else(|| chunk.damaged("a checksum is wrong"))
    }

    /// Where the newest section with `tag` lies, once its checksum has passed.
    pub fn section(&self, tag: [u8; 4]) -> Result<Range<usize>> {
        let missing = Error::Damaged { offset: PREAMBLE_BYTES, what: "a section is missing" };
        let chunk = self.tagged(tag).next_back().ok_or(missing)?;
        self.verified(chunk)?;
        Ok(chunk.payload())
    }
}
