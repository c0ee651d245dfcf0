//! One processor's buffer of the binary file. It is mostly zeros, and is inflated as it is read.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::ZlibDecoder;
use foldhash::HashMap;

use super::figures::{self, Figures, Title};

/// The run-time library sorts its functions into groups, and keeps times by calling and called group.
const GROUPS: usize = 28;
const USER_GROUP: usize = 0;
const MESSAGE_GROUP: usize = 1;
const IO_GROUP: usize = 13;
/// For each operation, the group whose calls count it and the groups that communicate for it.
const OPERATION_GROUPS: [(usize, &[usize]); 5] = [(13, &[13]), (3, &[2, 3]), (6, &[5, 6, 11]), (14, &[14]), (9, &[9])];
const LONGEST_NAME: u64 = 1 << 12;

pub(super) struct Buffer {
    pub grid: Vec<u64>,
    pub host: Vec<u8>,
    pub has_lost_events: bool,
    /// Parents come before their children.
    pub intervals: Vec<Interval>,
    /// In order of time.
    pub events: Vec<Event>,
}

pub(super) struct Interval {
    /// Its file is still to be made from `file`.
    pub title: Title,
    pub file: Vec<u8>,
    pub parent: Option<usize>,
    pub calls: u64,
    pub figures: Figures,
}

/// An entry to a collective operation, or an exit from one.
pub(super) struct Event {
    pub code: u16,
    /// An index into the buffer's intervals.
    pub interval: u32,
    pub handle: u64,
    pub time: f64,
}

/// Reads packed fields as their writer laid them out.
struct Fields<'a> {
    bytes: BufReader<ZlibDecoder<&'a [u8]>>,
    offset: u64,
    is_big_endian: bool,
    long: usize,
    pointer: usize,
}

fn damaged(why: &str) -> io::Error {
    io::Error::other(why)
}

impl Fields<'_> {
    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.offset += bytes.len() as u64;
        self.bytes.read_exact(bytes)
    }

    fn whole(&mut self, size: usize) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.fill(&mut bytes[..size])?;
        Ok(if self.is_big_endian { u64::from_be_bytes(bytes) >> (64 - 8 * size) } else { u64::from_le_bytes(bytes) })
    }

    fn wholes<const N: usize>(&mut self, size: usize) -> io::Result<[u64; N]> {
        let mut values = [0; N];
        for value in &mut values {
            *value = self.whole(size)?;
        }
        Ok(values)
    }

    fn name(&mut self) -> io::Result<Vec<u8>> {
        let mut name = Vec::new();
        self.offset += self.bytes.by_ref().take(LONGEST_NAME).read_until(0, &mut name)? as u64;
        name.pop_if(|last| *last == 0).map(|_| name).ok_or_else(|| damaged("a name has no end"))
    }

    fn skip_to(&mut self, offset: u64) -> io::Result<()> {
        let mut left = offset.checked_sub(self.offset).ok_or_else(|| damaged("its parts overlap"))?;
        while left > 0 {
            let count = left.min(self.bytes.fill_buf()?.len() as u64);
            if count == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            self.bytes.consume(count as usize);
            left -= count;
        }
        self.offset = offset;
        Ok(())
    }

    /// An interval up to its accelerator data, with its number. `places` finds its parent by address.
    fn interval(&mut self, places: &HashMap<u64, usize>) -> io::Result<(u64, Interval)> {
        let [_level, kind] = self.wholes(2)?;
        let [line, last_line, expression, processors, number, _sends, _receives] = self.wholes(self.long)?;
        let [parent, ..] = self.wholes::<4>(self.pointer)?;
        let [entries, ..] = self.wholes::<7>(8)?.map(f64::from_bits);
        let mut cells = vec![[[[0_u8; 8]; 3]; GROUPS]; GROUPS];
        self.fill(bytemuck::cast_slice_mut(&mut cells))?;
        let decode = if self.is_big_endian { f64::from_be_bytes } else { f64::from_le_bytes };
        // Counts are stored as each processor's share.
        let sharers = processors.max(1) as f64;
        let known_parent = || places.get(&parent).copied().ok_or_else(|| damaged("an interval has no parent"));
        let interval = Interval {
            title: Title::of_codes(kind, String::new(), [line, last_line], (expression as i32).into()),
            file: Vec::new(),
            parent: (parent != 0).then(known_parent).transpose()?,
            calls: (entries * sharers).round() as u64,
            figures: figures_of(|from, to, which| decode(cells[from][to][which]), sharers),
        };
        Ok((number, interval))
    }
}

/// The characteristics from the `cell` of a calling group, a called group, and one of their three numbers.
fn figures_of(cell: impl Fn(usize, usize, usize) -> f64, sharers: f64) -> Figures {
    let (calls, productive, lost) = (0, 1, 2);
    let from = |group, which| (0..GROUPS).map(|to| cell(group, to, which)).sum::<f64>();
    let in_messages = |which| (0..GROUPS).map(|group| cell(group, MESSAGE_GROUP, which)).sum::<f64>();
    let all = |which| (0..GROUPS).map(|group| from(group, which)).sum::<f64>();
    let (user, io, real) = (from(USER_GROUP, productive), from(IO_GROUP, productive), in_messages(productive));
    let mut own = figures::ZEROS;
    own[figures::USER] = user;
    own[figures::SYSTEM] = (all(productive) - user - io - real).max(0.0);
    own[figures::IO] = io;
    own[figures::COMMUNICATION] = in_messages(lost);
    own[figures::INSUFFICIENT] = all(lost) - own[figures::COMMUNICATION];
    own[figures::REAL_SYNCHRONISATION] = real;
    for (operation, (counted, groups)) in OPERATION_GROUPS.into_iter().enumerate() {
        own[figures::CALLS_OF + operation] = (cell(USER_GROUP, counted, calls) * sharers).round();
        own[figures::COMMUNICATION_OF + operation] = groups.iter().map(|&group| cell(group, MESSAGE_GROUP, lost)).sum();
    }
    own
}

impl Buffer {
    /// From the zlib data `packed`, which must inflate to `length` bytes.
    pub fn inflate(packed: &[u8], length: u64) -> io::Result<Self> {
        let bytes = BufReader::with_capacity(1 << 18, ZlibDecoder::new(packed));
        let mut fields = Fields { bytes, offset: 0, is_big_endian: false, long: 8, pointer: 8 };
        fields.is_big_endian = fields.whole(2)? != 1;
        let [2, long @ (4 | 8), pointer @ (4 | 8), 8] = fields.wholes(2)? else {
            return Err(damaged("it has numbers of unknown sizes"));
        };
        (fields.long, fields.pointer) = (long as usize, pointer as usize);
        let [axes, _deepest, has_lost_events, names_length] = fields.wholes(2)?;
        let [_processors, _transport, _io, interval_count, _length, _bytes, event_bytes] =
            fields.wholes(fields.long)?;
        let (base, _calibration) = (fields.whole(fields.pointer)?, fields.whole(8)?);
        let grid = (0..axes).map(|_| fields.whole(fields.long)).collect::<io::Result<_>>()?;
        let accelerators = fields.offset + names_length;
        let (_version, _platform, host) = (fields.name()?, fields.name()?, fields.name()?);
        fields.skip_to(accelerators)?;
        let [header_bytes, gpu_bytes, threads] = fields.wholes(fields.long)?;
        fields.skip_to(accelerators.saturating_add(header_bytes))?;

        let (mut intervals, mut by_address, mut by_number) = (Vec::new(), HashMap::default(), HashMap::default());
        for _ in 0..interval_count {
            let address = base.wrapping_add(fields.offset);
            let (number, interval) = fields.interval(&by_address)?;
            fields.skip_to(threads.saturating_mul(16).saturating_add(gpu_bytes).saturating_add(fields.offset))?;
            by_address.insert(address, intervals.len());
            by_number.insert(number, intervals.len() as u32);
            intervals.push(Interval { file: fields.name()?, ..interval });
        }

        fields.skip_to(length.saturating_sub(event_bytes))?;
        let mut events = Vec::new();
        while fields.offset < length {
            let (code, number) = (fields.whole(2)? as u16, fields.whole(fields.long)?);
            let (handle, time) = (fields.whole(fields.pointer)?, f64::from_bits(fields.whole(8)?));
            let &interval = by_number.get(&number).ok_or_else(|| damaged("an event has no interval"))?;
            events.push(Event { code, interval, handle, time });
        }
        events.reverse();
        // Only the end of the stream shows whether its checksum is right.
        if !fields.bytes.fill_buf()?.is_empty() {
            return Err(damaged("it is longer than the file says"));
        }
        Ok(Self { grid, host, has_lost_events: has_lost_events != 0, intervals, events })
    }
}
