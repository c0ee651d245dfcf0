//! OTF2, as Score-P, EZTrace and APEX write it: an anchor file, global definitions, and for each
//! location a file of events and one of corrections to their numbers and times.

mod communicators;
mod definitions;
mod events;
mod kinds;
mod lanes;
mod local;
mod metrics;
mod records;
mod regions;
#[cfg(test)]
mod tests;
mod traffic;

use std::sync::mpsc;

use self::definitions::Definitions;
use self::events::Replay;
use self::local::Local;
use self::records::{Fields, Stream};
use super::input::Input;
use super::{Format, Trace};
use crate::run::builder::{Builder, Numbering};
use crate::run::{Error, RepairKind, Result};

pub(super) const FORMAT: Format = Format {
    name: "otf2",
    about: "OTF2",
    recognises: |head| matches!(head, [3, 0x42 | 0x23, b'O', b'T', b'F', b'2', 0, ..]),
    recognises_in_folder: None,
    has_a_file_per_process: false,
    takes_time_unit: false,
    read,
};

/// The library allows 256 KiB to 16 MiB.
const CHUNK_BYTES: std::ops::RangeInclusive<u64> = 64..=64 << 20;

const FILES_READ_AHEAD: usize = 16;

struct Anchor {
    event_chunk: usize,
    definition_chunk: usize,
}

impl Anchor {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let mut fields = Fields::new(bytes.get(12..).unwrap_or_default(), bytes.get(1) == Some(&records::BIG_ENDIAN));
        let (sizes, substrate, compression) = ([fields.fixed(), fields.fixed()], fields.byte(), fields.byte());
        let [event_chunk, definition_chunk] = sizes.map(|size| size.filter(|size| CHUNK_BYTES.contains(size)));
        let refusal = match (event_chunk.zip(definition_chunk), substrate, compression) {
            (_, Some(2), _) => "its files are SION containers; record with SCOREP_TRACING_USE_SION=false",
            (Some((events, definitions)), Some(_), Some(_)) => {
                return Ok(Self { event_chunk: events as usize, definition_chunk: definitions as usize });
            }
            _ => "the OTF2 anchor file is damaged or cut short at byte 12, where the sizes of chunks are",
        };
        Err(Error::Invalid(refusal.to_owned()))
    }
}

fn read(trace: &mut Trace, builder: &mut Builder) -> Result<()> {
    let input = trace.open(0, builder)?;
    let anchor = Anchor::parse(input.head()).map_err(|error| Input::blame(&input.name, error))?;
    let stem = trace.stem("otf2").to_owned();
    let global = trace.beside(&format!("{stem}.def"))?.ok_or_else(|| {
        Error::Invalid(format!("{stem}.def is not beside the anchor file; an OTF2 trace is its whole folder"))
    })?;
    let definitions = Definitions::read(Stream::definitions(global, anchor.definition_chunk), builder)?;
    let processes = lanes::add(&definitions, builder)?;

    let file_of = |location: u64, ending: &str| format!("{stem}/{location}.{ending}");
    let locations = || processes.all.iter().flat_map(|process| &process.locations).map(|&(location, _)| location);
    trace.expect(locations().map(|location| file_of(location, "evt")));
    let trace = &*trace;
    std::thread::scope(|scope| {
        // Files are opened ahead, as there are thousands and each may have to come over a network.
        let (sender, receiver) = mpsc::sync_channel(FILES_READ_AHEAD);
        let names = locations().flat_map(|location| ["def", "evt"].map(|ending| file_of(location, ending)));
        scope.spawn(move || names.map(|name| trace.beside(&name)).try_for_each(|file| sender.send(file).ok()));
        let next_file = || receiver.recv().unwrap_or(Ok(None));

        let mut replay = Replay::new(&definitions, &processes);
        let (mut without_local, mut with_local) = (Vec::new(), 0);
        for (index, process) in (0..).zip(&processes.all) {
            for &(location, lane) in &process.locations {
                let local = next_file()?.map(|input| Stream::definitions(input, anchor.definition_chunk));
                let has_events = definitions.locations[&location].has_events;
                with_local += usize::from(local.is_some());
                without_local.extend((has_events && local.is_none()).then_some(location));
                let local = local.map(|stream| Local::read(stream, builder)).transpose()?.unwrap_or_default();
                match next_file()? {
                    Some(input) if !input.head().is_empty() => {
                        let stream = Stream::events(input, anchor.event_chunk);
                        replay.read_location(stream, &local, (index, lane), builder)?;
                    }
                    _ if !has_events => {}
                    Some(_) => note_lost(&file_of(location, "evt"), RepairKind::UnreadableFile, builder),
                    None => note_lost(&file_of(location, "evt"), RepairKind::MissingFile, builder),
                }
            }
            replay.end_process(builder)?;
        }
        // Some writers make no local definitions at all.
        if without_local.len() <= with_local {
            for location in without_local {
                note_lost(&file_of(location, "def"), RepairKind::MissingFile, builder);
            }
        }
        Ok(())
    })
}

fn note_lost(file: &str, kind: RepairKind, builder: &mut Builder) {
    builder.begin_file(file, Numbering::Whole);
    builder.repair(kind, 0);
}
