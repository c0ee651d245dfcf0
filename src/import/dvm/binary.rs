//! `sts.gz+`: the size of a buffer, the number of processors, and then each processor's buffer as zlib data.

use rayon::prelude::*;

use super::buffer::Buffer;
use super::collectives::Collectives;
use super::figures::{Recorder, Title, add_processor, set_grid};
use crate::import::input::Input;
use crate::run::builder::{Builder, IntervalId, Line, Numbering};
use crate::run::text::whole_number;
use crate::run::{Error, RepairKind, Result, limits};

const LARGEST_BUFFER: usize = 1 << 31;
const LONGEST_NUMBER: usize = 20;
/// Buffers are inflated side by side, until their packed bytes come to this.
const BATCH_BYTES: usize = 1 << 20;

pub(super) fn recognises(head: &[u8]) -> bool {
    let mut parts = head.splitn(4, |&byte| byte == 0);
    parts.by_ref().take(3).filter_map(whole_number).count() == 3
        && parts.next().is_some_and(|zlib| zlib.first() == Some(&0x78))
}

struct File {
    input: Input,
    offset: Line,
}

impl File {
    /// Decimal digits and a zero byte.
    fn number(&mut self) -> Result<Option<u64>> {
        let (mut digits, mut byte) = (Vec::new(), [0]);
        while digits.len() < LONGEST_NUMBER && self.input.fill(&mut byte)? == 1 {
            self.offset += 1;
            match byte {
                [0] => return Ok(whole_number(&digits)),
                [digit] => digits.push(digit),
            }
        }
        Ok(None)
    }

    /// The next processor's zlib data, unless the file breaks off.
    fn packed(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(length) = self.number()?.filter(|&length| length > 0) else { return Ok(None) };
        let packed = self.input.read_up_to(length as usize)?;
        self.offset += packed.len() as u64;
        Ok((packed.len() as u64 == length).then_some(packed))
    }
}

pub(super) fn read(input: Input, builder: &mut Builder) -> Result<()> {
    builder.begin_file(&input.name, Numbering::Bytes);
    let mut file = File { input, offset: 0 };
    let (length, processors) = (file.number()?.unwrap_or(0), file.number()?.unwrap_or(0));
    for (count, limit, what) in
        [(length, LARGEST_BUFFER, "bytes in a processor's buffer"), (processors, limits::PROCESSORS, "processors")]
    {
        if count > limit as u64 {
            return Err(Error::TooLarge { what, limit });
        }
    }
    builder.set_job_ranks(processors as u32);
    let (recorder, mut collectives) = (Recorder::new(builder), Collectives::default());
    let (mut indexes, mut first_fault, mut any_read) = (0..processors as u32, None, false);
    while !indexes.is_empty() {
        let (mut batch, start) = (Vec::new(), file.offset);
        while let Some(index) = (file.offset - start < BATCH_BYTES as u64).then(|| indexes.next()).flatten() {
            let place = file.offset;
            if let Some(packed) = file.packed()? {
                batch.push((index, place, packed));
            } else {
                builder.repair(RepairKind::CutShort, place);
                indexes = 0..0;
            }
        }
        let buffers: Vec<_> = batch.par_iter().map(|(.., packed)| Buffer::inflate(packed, length)).collect();
        for ((index, place, _), buffer) in batch.into_iter().zip(buffers) {
            any_read |= buffer.is_ok();
            match buffer {
                Ok(buffer) => record(index, buffer, place, &recorder, &mut collectives, builder),
                Err(why) => {
                    builder.repair(RepairKind::BrokenRecord, place);
                    first_fault.get_or_insert_with(|| format!("byte {place}: a processor's buffer is damaged: {why}"));
                }
            }
            builder.relieve()?;
        }
    }
    if !any_read {
        let cut = || format!("byte {}: it ends before the first processor's buffer does", file.offset);
        return Err(Error::Invalid(first_fault.unwrap_or_else(cut)));
    }
    collectives.record(&recorder, builder)
}

fn record(
    index: u32,
    buffer: Buffer,
    place: Line,
    recorder: &Recorder,
    collectives: &mut Collectives,
    builder: &mut Builder,
) {
    let host = builder.text(&buffer.host, place).into_owned();
    let lane = add_processor(index, Some(host).filter(|host| !host.is_empty()), builder);
    set_grid(buffer.grid.iter().map(|&size| size.try_into().ok()), builder);
    if buffer.has_lost_events {
        builder.repair(RepairKind::CollectivesMissing, place);
    }
    let mut intervals: Vec<IntervalId> = Vec::new();
    for own in buffer.intervals {
        let title = Title { file: builder.text(&own.file, place).into_owned(), ..own.title };
        let interval = title.interval(own.parent.map(|parent| intervals[parent]), builder);
        recorder.record((lane, interval), own.calls, &own.figures, place, builder);
        intervals.push(interval);
    }
    collectives.add(lane, place, &intervals, &buffer.events);
}
