//! The chunks, records and numbers of OTF2's files.

use super::kinds::{event, framing};
use crate::import::input::Input;
use crate::run::builder::{Builder, Line, Numbering};
use crate::run::{RepairKind, Result};

pub(super) const BIG_ENDIAN: u8 = 0x23;
pub(super) const TIMESTAMP: u8 = 5;
const CHUNK_HEADER_BYTES: usize = 18;

/// The fields of a record that have not been read. Old versions lack the last ones.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    /// They may go on past the record, so that a number can be read in one step.
    bytes: &'a [u8],
    at: usize,
    end: usize,
    is_big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8], is_big_endian: bool) -> Self {
        Self { bytes, at: 0, end: bytes.len(), is_big_endian }
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Option<u8> {
        let byte = *self.bytes.get(self.at).filter(|_| self.at < self.end)?;
        self.at += 1;
        Some(byte)
    }

    #[inline(always)]
    fn of_length(&mut self, length: usize) -> Option<u64> {
        let (start, end) = (self.at, self.at + length);
        if length > 8 || end > self.end {
            return None;
        }
        self.at = end;
        Some(match self.bytes[start..].first_chunk() {
            Some(word) if !self.is_big_endian => u64::from_le_bytes(*word) & !u64::MAX.unbounded_shl(8 * length as u32),
            _ => slowly(&self.bytes[start..end], self.is_big_endian),
        })
    }

    /// A number of eight bytes.
    #[inline(always)]
    pub fn fixed(&mut self) -> Option<u64> {
        self.of_length(8)
    }

    /// A number that begins with its length. All bits are set if it is undefined.
    #[inline(always)]
    pub fn number(&mut self) -> Option<u64> {
        match self.byte()? {
            u8::MAX => Some(u64::MAX),
            length => self.of_length(length.into()),
        }
    }

    /// The same, for one of 32 bits.
    #[inline(always)]
    pub fn id(&mut self) -> Option<u32> {
        self.number().map(|number| number as u32)
    }

    pub fn ids<const N: usize>(&mut self) -> Option<[u32; N]> {
        let mut ids = [0; N];
        for id in &mut ids {
            *id = self.id()?;
        }
        Some(ids)
    }

    pub fn list<T>(&mut self, count: u64, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    pub fn string(&mut self) -> Option<&'a [u8]> {
        let rest = &self.bytes[self.at..self.end];
        let length = memchr::memchr(0, rest)?;
        self.at += length + 1;
        Some(&rest[..length])
    }
}

#[cold]
fn slowly(bytes: &[u8], is_big_endian: bool) -> u64 {
    let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
    if is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
}

/// One `.def` or `.evt` file.
pub(super) struct Stream {
    input: Input,
    chunk_bytes: usize,
    holds_events: bool,
}

enum ChunkEnd {
    Marked,
    OfFile,
    Broken(usize),
}

impl Stream {
    pub fn definitions(input: Input, chunk_bytes: usize) -> Self {
        Self { input, chunk_bytes, holds_events: false }
    }

    pub fn events(input: Input, chunk_bytes: usize) -> Self {
        Self { input, chunk_bytes, holds_events: true }
    }

    /// Gives `read` the type, fields and place of each record. It returns nothing if fields are missing.
    #[inline(always)]
    pub fn for_each(
        mut self,
        builder: &mut Builder,
        mut read: impl FnMut(u8, Fields<'_>, Line, &mut Builder) -> Option<()>,
    ) -> Result<()> {
        builder.begin_file(&self.input.name, Numbering::Bytes);
        for start in (0..).step_by(self.chunk_bytes) {
            let chunk =
                self.input.read_up_to(self.chunk_bytes).map_err(|error| Input::blame(&self.input.name, error))?;
            let is_last = chunk.len() < self.chunk_bytes;
            let end = self.each_in_chunk(&chunk, |kind, fields, at| {
                if read(kind, fields, start + at as u64, builder).is_none() {
                    builder.repair(RepairKind::MissingFields, start + at as u64);
                }
            });
            builder.relieve()?;
            match end {
                ChunkEnd::OfFile => break,
                // APEX leaves the files of threads without events empty.
                ChunkEnd::Broken(_) if start == 0 && chunk.is_empty() => break,
                ChunkEnd::Broken(at) if !is_last => builder.repair(RepairKind::BrokenRecord, start + at as u64),
                ChunkEnd::Marked if !is_last => {}
                ChunkEnd::Broken(_) | ChunkEnd::Marked => {
                    builder.repair(RepairKind::CutShort, start + chunk.len() as u64);
                    break;
                }
            }
        }
        Ok(())
    }

    /// The first time in its first chunk.
    pub fn first_tick(mut self) -> Result<Option<u64>> {
        let chunk = self.input.read_up_to(self.chunk_bytes).map_err(|error| Input::blame(&self.input.name, error))?;
        let mut first = None;
        self.each_in_chunk(&chunk, |kind, mut fields, _| {
            first = first.or(fields.fixed().filter(|_| kind == TIMESTAMP));
        });
        Ok(first)
    }

    #[inline(always)]
    fn each_in_chunk(&self, chunk: &[u8], mut read: impl FnMut(u8, Fields<'_>, usize)) -> ChunkEnd {
        let Some(&[3, order @ (0x42 | BIG_ENDIAN), ..]) = chunk.first_chunk::<CHUNK_HEADER_BYTES>() else {
            return ChunkEnd::Broken(0);
        };
        let mut rest = Fields { at: CHUNK_HEADER_BYTES, ..Fields::new(chunk, order == BIG_ENDIAN) };
        loop {
            let at = rest.at;
            let Some(kind) = rest.byte() else { return ChunkEnd::Broken(at) };
            let length = match kind {
                framing::END_OF_CHUNK => return ChunkEnd::Marked,
                framing::END_OF_FILE => return ChunkEnd::OfFile,
                TIMESTAMP if self.holds_events => Some(8),
                // These are a single number, whose own length serves as that of the record.
                event::ENTER
                | event::LEAVE
                | event::ISEND_DONE
                | event::IRECV_POSTED
                | event::REQUEST_TEST
                | event::CANCELLED
                | event::OMP_FORK
                | event::OMP_TASK_CREATE
                | event::OMP_TASK_SWITCH
                | event::OMP_TASK_COMPLETE
                    if self.holds_events =>
                {
                    chunk.get(rest.at).map(|&length| if length == u8::MAX { 1 } else { 1 + u64::from(length) })
                }
                _ => rest.byte().and_then(|length| if length == u8::MAX { rest.fixed() } else { Some(length.into()) }),
            };
            let Some(length) = length.filter(|&length| length <= (rest.end - rest.at) as u64) else {
                return ChunkEnd::Broken(at);
            };
            let end = rest.at + length as usize;
            read(kind, Fields { end, ..rest }, at);
            rest.at = end;
        }
    }
}
