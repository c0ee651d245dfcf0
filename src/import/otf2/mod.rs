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
    let events = |process: &lanes::Process| {
        process
            .locations
            .iter()
            .fold(0, |sum, (location, _)| definitions.locations[location].events.saturating_add(sum))
    };
    let team = builder.team().clone();
    let share = team.share(processes.all.iter().map(events));
    let own = &processes.all[share.clone()];
    let locations = || own.iter().flat_map(|process| &process.locations).map(|&(location, _)| location);
    trace.expect(locations().map(|location| file_of(location, "evt")));
    let trace = &*trace;
    // Times are rounded from the first of the run on, so all members need that one.
    let mut first_ticks = locations().filter(|_| !team.is_alone()).filter_map(|location| {
        first_tick(trace, &anchor, ["def", "evt"].map(|ending| file_of(location, ending))).transpose()
    });
    let first_tick = team.concat(first_ticks.next().transpose()?)?.first().copied();

    builder.begin_share();
    let (mut without_local, mut with_local) = (Vec::new(), 0);
    std::thread::scope(|scope| -> Result<()> {
        // Files are opened ahead, as there are thousands and each may have to come over a network.
        let (sender, receiver) = mpsc::sync_channel(FILES_READ_AHEAD);
        let names = locations().flat_map(|location| ["def", "evt"].map(|ending| file_of(location, ending)));
        scope.spawn(move || names.map(|name| trace.beside(&name)).try_for_each(|file| sender.send(file).ok()));
        let next_file = || receiver.recv().unwrap_or(Ok(None));

        let mut replay = Replay::new(&definitions, &processes, first_tick);
        for (index, process) in (share.start as u32..).zip(own) {
            for &(location, lane) in &process.locations {
                let local = next_file()?.map(|input| Stream::definitions(input, anchor.definition_chunk));
                let has_events = definitions.locations[&location].events > 0;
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
        Ok(())
    })?;
    builder.join_shares()?;
    // Some writers make no local definitions at all.
    let (without_local, (_, with_local)) = (team.concat(without_local)?, team.count_off(with_local)?);
    if without_local.len() <= with_local && team.leads() {
        for location in without_local {
            note_lost(&file_of(location, "def"), RepairKind::MissingFile, builder);
        }
    }
    Ok(())
}

/// The first time of the location with these files, on the global clock.
fn first_tick(trace: &Trace, anchor: &Anchor, [definitions, events]: [String; 2]) -> Result<Option<u64>> {
    let Some(events) = trace.beside(&events)? else { return Ok(None) };
    // Its faults are counted when it is read again.
    let read = |input| Local::read(Stream::definitions(input, anchor.definition_chunk), &mut Builder::default());
    let local = trace.beside(&definitions)?.map(read).transpose()?.unwrap_or_default();
    Ok(Stream::events(events, anchor.event_chunk).first_tick()?.map(|tick| local.corrected(tick)))
}

fn note_lost(file: &str, kind: RepairKind, builder: &mut Builder) {
    builder.begin_file(file, Numbering::Whole);
    builder.repair(kind, 0);
}
