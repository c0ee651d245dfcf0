//! A metric's two files: an index of call paths, and for each of those a row with a value for every location.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;
use foldhash::HashMap;

use super::metrics::{Layout, Metric};
use super::program::Program;
use crate::import::Trace;
use crate::import::input::Input;
use crate::run::builder::{Builder, Line, Numbering};
use crate::run::{Error, RepairKind, Result};

const SPARSE: u8 = 1;
const DENSE: u8 = 3;
/// How many seconds callees may outlast their caller before it is more than rounding.
const ROUNDING: f64 = 1e-6;

/// Takes the index of a call path, its values without those of its callees, and their place in the file.
pub(super) trait Take: FnMut(usize, &[f64], Line, &mut Builder) {}

impl<F: FnMut(usize, &[f64], Line, &mut Builder)> Take for F {}

fn whole(bytes: &[u8], is_big_endian: bool) -> u64 {
    match (bytes.try_into(), is_big_endian) {
        (Ok(eight), true) => u64::from_be_bytes(eight),
        (Ok(eight), false) => u64::from_le_bytes(eight),
        (_, true) => bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)),
        (_, false) => bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}

fn damaged(input: &Input, offset: usize, why: &str) -> Error {
    Input::blame(&input.name, Error::Invalid(format!("byte {offset}: {why}")))
}

/// Whether the metric is big-endian, and the rising positions of the call paths that have a row.
fn read_index(input: &mut Input, paths: usize) -> Result<(bool, Vec<usize>)> {
    let header = input.read_up_to(18)?;
    let (is_big_endian, format) = match header.strip_prefix(b"CUBEX.INDEX") {
        Some(&[1, 0, 0, 0, _, _, format]) => (false, format),
        Some(&[0, 0, 0, 1, _, _, format]) => (true, format),
        _ => return Err(damaged(input, 0, "it does not begin as an index does")),
    };
    match format {
        DENSE => return Ok((is_big_endian, (0..paths).collect())),
        SPARSE => {}
        _ => return Err(damaged(input, 17, "the index is of an unknown kind")),
    }
    let count = whole(&input.read_up_to(4)?, is_big_endian) as usize;
    let entries = input.read_up_to(4 * count.min(paths))?;
    let positions: Vec<_> = entries.chunks_exact(4).map(|entry| whole(entry, is_big_endian) as usize).collect();
    if positions.len() != count || !positions.iter().chain([&paths]).is_sorted_by(|a, b| a < b) {
        return Err(damaged(input, 18, "the index does not fit the call tree"));
    }
    Ok((is_big_endian, positions))
}

/// The bytes of the rows, which may be packed in blocks.
struct Rows {
    input: Input,
    /// The packed size of each block that is still to come, if the file is compressed.
    blocks: Option<std::vec::IntoIter<u64>>,
    block: Option<ZlibDecoder<io::Cursor<Vec<u8>>>>,
    offset: Line,
}

impl Rows {
    fn open(mut input: Input, is_big_endian: bool) -> Result<Self> {
        let marker: &[u8] = if input.head().starts_with(b"Z") { b"ZCUBEX.DATA" } else { b"CUBEX.DATA" };
        if input.read_up_to(marker.len())? != marker {
            return Err(damaged(&input, 0, "it does not begin as a data file does"));
        }
        let (mut offset, mut blocks) = (marker.len(), None);
        if marker[0] == b'Z' {
            let count = whole(&input.read_up_to(8)?, is_big_endian) as usize;
            let table = input.read_up_to(count.saturating_mul(24))?;
            let sizes = table.chunks_exact(24).map(|entry| whole(&entry[16..], is_big_endian));
            blocks = Some(sizes.filter(|&size| size > 0).collect::<Vec<_>>().into_iter());
            offset += 8 + table.len();
        }
        Ok(Self { input, blocks, block: None, offset: offset as Line })
    }

    /// Fills `row`, or says why it cannot.
    fn fill(&mut self, mut row: &mut [u8]) -> Result<Option<RepairKind>> {
        let Some(blocks) = &mut self.blocks else {
            let filled = self.input.fill(row)?;
            self.offset += filled as Line;
            return Ok((filled < row.len()).then_some(RepairKind::CutShort));
        };
        while !row.is_empty() {
            match self.block.as_mut().map_or(Ok(0), |block| block.read(row)) {
                Err(_) => return Ok(Some(RepairKind::BrokenRecord)),
                Ok(0) => {
                    let Some(size) = blocks.next() else { return Ok(Some(RepairKind::CutShort)) };
                    let packed = self.input.read_up_to(size as usize)?;
                    self.offset += packed.len() as Line;
                    self.block = Some(ZlibDecoder::new(io::Cursor::new(packed)));
                }
                Ok(count) => row = &mut row[count..],
            }
        }
        Ok(None)
    }
}

/// Lets `take` have each row of `metric`, and returns whether it has its files. One that has none is all zeros.
pub(super) fn read(
    trace: &Trace,
    metric: &Metric,
    program: &Program,
    locations: usize,
    builder: &mut Builder,
    mut take: impl Take,
) -> Result<bool> {
    let (index_name, data_name) = (metric.file("index"), metric.file("data"));
    builder.begin_file(&index_name, Numbering::Bytes);
    let (mut index, data) = match (trace.beside(&index_name)?, trace.beside(&data_name)?) {
        (Some(index), Some(data)) => (index, data),
        (None, None) => return Ok(false),
        (index, _) => {
            builder.begin_file(if index.is_some() { &data_name } else { &index_name }, Numbering::Bytes);
            builder.repair(RepairKind::MissingFile, 0);
            return Ok(false);
        }
    };
    let (is_big_endian, positions) = read_index(&mut index, program.nodes.len())?;
    builder.begin_file(&data_name, Numbering::Bytes);
    let mut rows = Rows::open(data, is_big_endian)?;
    let (order, size) = (program.order(metric.layout), metric.number.size());
    let mut bytes = vec![0; locations * size];
    // The inclusive rows whose children are still to come.
    let mut waiting: HashMap<usize, (Vec<f64>, Line)> = HashMap::default();
    let mut finish = |node, (mut row, place): (Vec<f64>, Line), builder: &mut Builder| {
        if metric.layout == Layout::Inclusive {
            if metric.is_time() && row.iter().any(|&own| own < -ROUNDING) {
                builder.repair(RepairKind::CalleesExceedCaller, place);
            }
            row.iter_mut().filter(|own| **own < 0.0).for_each(|own| *own = 0.0);
        }
        take(node, &row, place, builder);
        builder.relieve()
    };
    let mut family = None;
    for node in positions.into_iter().map(|position| order[position]) {
        let place = rows.offset;
        if let Some(fault) = rows.fill(&mut bytes)? {
            builder.repair(fault, place);
            break;
        }
        let mut row: Vec<_> =
            bytes.chunks_exact(size).map(|value| metric.number.value(whole(value, is_big_endian))).collect();
        if metric.is_time() {
            // Rounding before callees are subtracted keeps errors from adding up the tree.
            for time in &mut row {
                *time = (*time * 1e9).round() / 1e9;
            }
        }
        let parent = program.nodes[node].parent;
        // Children lie side by side, so the row of another's child ends a family.
        if family != parent
            && let Some(done) = std::mem::replace(&mut family, parent).and_then(|done| waiting.remove_entry(&done))
        {
            finish(done.0, done.1, builder)?;
        }
        if let Some((caller, _)) = parent.and_then(|parent| waiting.get_mut(&parent)) {
            caller.iter_mut().zip(&row).for_each(|(caller, own)| *caller -= own);
        }
        if metric.layout == Layout::Inclusive && !program.nodes[node].children.is_empty() {
            waiting.insert(node, (row, place));
        } else {
            finish(node, (row, place), builder)?;
        }
    }
    let mut rest: Vec<_> = waiting.into_iter().collect();
    rest.sort_unstable_by_key(|&(node, _)| node);
    rest.into_iter().try_for_each(|(node, row)| finish(node, row, builder))?;
    Ok(true)
}
