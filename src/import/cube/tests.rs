use std::fmt::Write as _;
use std::io::Write;

use flate2::write::ZlibEncoder;

use crate::import::testing::{read_files, repairs, summary};
use crate::run::{Band, GridSource, Kind, RepairKind, Result, Run};

/// `main` calls `a`, which calls a barrier, and `b`. A second root follows.
const PROGRAM: &str = r#"<program>
<region id="0" mod="m.c" begin="3" end="-1"><name>main</name></region>
<region id="1"><name>a&lt;int&gt;</name></region>
<region id="2"><name>sync</name><paradigm>openmp</paradigm><role>implicit barrier</role></region>
<region id="3"><name>b</name></region>
<cnode id="4" calleeId="0"><cnode id="3" calleeId="1"><cnode id="2" calleeId="2"/></cnode><cnode id="1" calleeId="3"/></cnode>
<cnode id="0" calleeId="3"/></program>"#;

/// As Cube 3 names things.
const TWO_PROCESSES: &str = r#"<machine Id="0"><name>m</name><node Id="0"><name>n1</name>
<process Id="0"><name>P0</name><rank>0</rank><thread Id="0"><name>T</name><rank>0</rank></thread></process>
<process Id="1"><name>P1</name><rank>1</rank><thread Id="1"><name>T</name><rank>0</rank></thread></process>
</node></machine>"#;

/// The inclusive times of `main`, `a`, `b`, the barrier and the second root, on two locations.
const TIMES: [f64; 10] = [10.0, 10.0, 5.0, 7.0, 2.0, 1.0, 1.0, 4.0, 1.0, 0.0];

fn anchor(system: &str) -> Vec<u8> {
    let metric = |id, kind, name, number| {
        format!(
            "<metric id=\"{id}\" type=\"{kind}\"><uniq_name>{name}</uniq_name><dtype>{number}</dtype><uom>sec</uom>"
        )
    };
    let metrics = [
        metric(0, "EXCLUSIVE", "visits", "UINT64") + "</metric>",
        metric(1, "INCLUSIVE", "time", "DOUBLE"),
        metric(2, "EXCLUSIVE", "omp_idle_threads", "DOUBLE") + "</metric></metric>",
        metric(3, "EXCLUSIVE", "max_time", "MAXDOUBLE") + "</metric>",
    ];
    format!("<cube version=\"4.4\"><metrics>{}</metrics>{PROGRAM}<system>{system}</system></cube>", metrics.concat())
        .into()
}

#[derive(Clone, Copy, Default)]
struct Writer {
    is_big_endian: bool,
    compresses: bool,
}

impl Writer {
    fn number(self, value: u64, size: usize) -> Vec<u8> {
        if self.is_big_endian { value.to_be_bytes()[8 - size..].to_vec() } else { value.to_le_bytes()[..size].to_vec() }
    }

    /// The files of a metric. With no `positions` its index is dense.
    fn metric(self, id: u32, positions: &[u64], values: &[u64]) -> [(String, Vec<u8>); 2] {
        let mut index =
            [b"CUBEX.INDEX", &*self.number(1, 4), &[0, 0, if positions.is_empty() { 3 } else { 1 }]].concat();
        if !positions.is_empty() {
            index.extend([positions.len() as u64].iter().chain(positions).flat_map(|&value| self.number(value, 4)));
        }
        let plain: Vec<_> = values.iter().flat_map(|&value| self.number(value, 8)).collect();
        let mut data = [b"CUBEX.DATA", &*plain].concat();
        if self.compresses {
            let pack = |block: &[u8]| {
                let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(block).unwrap();
                encoder.finish().unwrap()
            };
            let blocks: Vec<_> = plain.chunks(16).map(pack).collect();
            let table = blocks.iter().flat_map(|block| [0, 0, block.len() as u64]);
            let table: Vec<_> =
                [blocks.len() as u64].into_iter().chain(table).flat_map(|value| self.number(value, 8)).collect();
            data = [b"ZCUBEX.DATA", &*table, &blocks.concat()].concat();
        }
        [(format!("{id}.index"), index), (format!("{id}.data"), data)]
    }

    fn profile(self, system: &str) -> Vec<(String, Vec<u8>)> {
        let mut files = vec![("anchor.xml".to_owned(), anchor(system))];
        files.extend(self.metric(1, &[], &TIMES.map(f64::to_bits)));
        files.extend(self.metric(0, &[0, 2, 3], &[1, 1, 2, 3, 4, 5]));
        files.extend(self.metric(3, &[0], &[1.0_f64.to_bits(); 2]));
        files
    }
}

fn regions(run: &Run) -> Vec<(String, u64, f64, f64)> {
    summary(run).regions.into_iter().map(|r| (r.name, r.calls, r.inclusive_s, r.exclusive_s)).collect()
}

fn read_changed(change: impl FnOnce(&mut Vec<(String, Vec<u8>)>)) -> Result<Run> {
    let mut files = Writer::default().profile(TWO_PROCESSES);
    change(&mut files);
    read_files(&files)
}

#[test]
fn every_way_of_storing_gives_the_same_regions() {
    let expected = [("main", 2, 20.0, 5.0), ("a<int>", 0, 12.0, 7.0), ("sync", 5, 5.0, 5.0), ("b", 9, 4.0, 4.0)];
    for (is_big_endian, compresses) in [(false, false), (true, false), (false, true), (true, true)] {
        let run = read_files(&Writer { is_big_endian, compresses }.profile(TWO_PROCESSES)).unwrap();
        assert_eq!(regions(&run), expected.map(|row| (row.0.to_owned(), row.1, row.2, row.3)));
        assert_eq!((summary(&run).duration_s, summary(&run).bands_s[&Band::Wait]), (11.0, Some(5.0)));
        assert_eq!((run.processor_name(1), run.host_name(1)), ("P1", Some("n1")));
        assert_eq!((run.catalog().sources[&0].line, run.catalog().measures.len()), (Some(3), 0));
        assert_eq!(repairs(&run), []);
    }
}

#[test]
fn a_nested_metric_is_a_measure_and_resting_threads_are_idle() {
    let resting = Writer::default().metric(2, &[0], &[0, 2.0_f64.to_bits()]);
    let run = read_changed(|files| files.extend(resting)).unwrap();
    assert_eq!(run.processors()[1].totals[Band::Idle], 3_000_000_000);
    assert_eq!(run.measures(1).unwrap().map(|entry| entry.value).collect::<Vec<_>>(), [2.0]);
    assert_eq!(run.catalog().measures[0].unit, "s");
}

#[test]
fn only_a_real_topology_places_the_processes() {
    for (name, source, first) in [("MPI_Cartesian", true, "P1"), ("Process x Thread", false, "P0")] {
        let axes = r#"<dim size="1"/><dim size="2"/><coord locId="0">0 1</coord><coord thrdId="1">0 0</coord>"#;
        let system = format!("{TWO_PROCESSES}<topologies><cart name=\"{name}\">{axes}</cart></topologies>");
        let run = read_files(&Writer::default().profile(&system)).unwrap();
        assert_eq!((run.catalog().grid.source == GridSource::Topology, run.processor_name(0)), (source, first));
    }
}

#[test]
fn a_gpu_joins_a_process_of_its_host() {
    let mut system = "<systemtreenode Id=\"0\"><name>node n1</name><class>node</class>".to_owned();
    for (id, group, location) in [(0, "process", "thread"), (1, "accelerator", "accelerator stream")] {
        let location = format!("<location Id=\"{id}\"><name>L</name><type>{location}</type></location>");
        write!(system, "<locationgroup Id=\"{id}\"><name>{group}</name><rank>{id}</rank><type>{group}</type>{location}</locationgroup>").unwrap();
    }
    let run = read_files(&Writer::default().profile(&(system + "</systemtreenode>"))).unwrap();
    assert_eq!(
        (run.processors()[1].kind(), run.processor_name(1), run.host_name(1)),
        (Kind::Gpu, "process, L", Some("n1"))
    );
    assert_eq!((&*run.catalog().gpus[0].name, summary(&run).duration_s), ("accelerator", 11.0));
}

#[test]
fn damage_is_repaired_or_named() {
    let run = read_changed(|files| files[2].1.truncate(10 + 3 * 16 + 5)).unwrap();
    assert_eq!(repairs(&run), [(RepairKind::CutShort, 1, "1.data, byte 58")]);
    assert_eq!(regions(&run)[1], ("a<int>".to_owned(), 0, 12.0, 12.0));
    let run = read_changed(|files| files[3].1[22] = 9).unwrap();
    assert_eq!(repairs(&run), [(RepairKind::UnreadableFile, 1, "0.index, byte 0")]);
    let error = |change: fn(&mut Vec<(String, Vec<u8>)>)| read_changed(change).err().unwrap().to_string();
    assert_eq!(error(|files| files[1].1[17] = 2), "1.index: byte 17: the index is of an unknown kind");
    assert!(error(|files| drop(files.remove(2))).ends_with("1.index or 1.data is missing"));
    assert!(error(|files| files[0].1.truncate(600)).starts_with("anchor.xml: line "));
}
