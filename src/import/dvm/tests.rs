use std::io::Write;

use flate2::write::ZlibEncoder;

use crate::import::testing::{read_bytes, repairs, summary};
use crate::run::{Band, RepairKind, Run};

const BUFFER: usize = 60_000;

/// In the loop the two processors compute for 1 s and 3 s, and the first waits 2 s for a reduction.
/// Outside it both repeat 1 s of work.
const TEXT: &str = "Processor system=1*2
INTERVAL ( NLINE=1 SOURCE=a.c ) LEVEL=0  EXE_COUNT=1
--- The main characteristics ---
Processors                           2
--- The execution characteristics ---
                                1          2
User insufficient par.     1.0000     1.0000
Communication              2.0000     0.0000
Synchronization            2.0000     0.0000
Execution time             4.0000     4.0000
User CPU time              1.0000     3.0000
Processors                      2          2
INTERVAL ( NLINE=7 SOURCE=a.c ) LEVEL=1 USER EXE_COUNT=5 EXPR=-3
--- The main characteristics ---
Processors                           2
--- The execution characteristics ---
                                1          2
Communication              2.0000     0.0000
Synchronization            2.0000     0.0000
User CPU time              1.0000     3.0000
Processors                      2          2
           Synchronization
Reduction                  2.0000     0.0000
Name (number) and performance time of processors
h(1) 0.1
h(2) 0.1
min - h(1) 0.1; max - h(2) 0.1; mid - 0.1
";

fn json() -> String {
    let interval = |id: &str, repeated| {
        let times = |user, waiting| {
            format!(
                r#"{{"prod_cpu":{user},"prod_sys":0,"prod_io":0,"insuf_user":{repeated},"insuf_sys":0,"comm":{waiting},"real_comm":0,"synch":{waiting},"time_var":0}}"#
            )
        };
        format!(
            r#"{{"id":{{{id},"pname":"a.c"}},"times":{{"prod_cpu":4}},"proc_times":[{},{}]}}"#,
            times(1, 2),
            times(3, 0)
        )
    };
    let root = interval(r#""nlev":0,"t":21,"expr":2000000000,"nline":1,"nenter":1"#, 1);
    let inner = interval(r#""nlev":1,"t":23,"expr":-3,"nline":7,"nenter":5"#, 0);
    format!(r#"{{"inter":[{root},{inner}],"p_heading":"1*2","proc":[{{"node_name":"h"}},{{"node_name":"h"}}]}}"#)
}

/// The same run from a machine whose `long` and pointers have `word` bytes.
fn binary(is_big_endian: bool, word: usize) -> Vec<u8> {
    let put = |size: usize, values: &[u64]| -> Vec<u8> {
        let bytes = |value: &u64| {
            if is_big_endian { value.to_be_bytes()[8 - size..].to_vec() } else { value.to_le_bytes()[..size].to_vec() }
        };
        values.iter().flat_map(bytes).collect()
    };
    let interval = |[kind, line, expression, number, parent]: [u64; 5], entries: f64, cells: &[(usize, f64)]| {
        let mut floats = vec![0; 7 + 28 * 28 * 3];
        floats[0] = (entries / 2.0).to_bits();
        for &(at, value) in cells {
            floats[7 + at] = value.to_bits();
        }
        let wholes = put(word, &[line, 9, expression, 2, number, 0, 0, parent, 0, 0, 0]);
        [put(2, &[0, kind]), wholes, put(8, &floats), b"a.c\0".to_vec()].concat()
    };
    let mut file = format!("{BUFFER}\x002\0").into_bytes();
    for (work, waiting) in [(1.0, 2.0), (3.0, 0.0)] {
        let event = [put(2, &[5]), put(word, &[2, 77]), put(8, &[f64::to_bits(100.0 + work)])].concat();
        let mut buffer = put(2, &[1, 2, word as u64, word as u64, 8, 2, 1, 0, 6]);
        buffer.extend(put(word, &[2, 0, 0, 2, BUFFER as u64, 0, event.len() as u64, 1000]));
        buffer.extend(
            [put(8, &[0]), put(word, &[1, 2]), b"5\0p\0h\0".to_vec(), put(word, &[3 * word as u64, 0, 0])].concat(),
        );
        let root = 1000 + buffer.len() as u64;
        buffer.extend(interval([21, 1, 2_000_000_000, 1, 0], 1.0, &[(2, 1.0)]));
        buffer.extend(interval([23, 7, -3_i64 as u64, 2, root], 5.0, &[(1, work), ((3 * 28 + 1) * 3 + 2, waiting)]));
        buffer.resize(BUFFER - event.len(), 0);
        let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&[buffer, event].concat()).unwrap();
        let packed = encoder.finish().unwrap();
        file.extend([format!("{:010}\0", packed.len()).into_bytes(), packed].concat());
    }
    file
}

fn measure(run: &Run, name: &str) -> Vec<(u32, f64)> {
    let entries = run.measures(0).unwrap().filter(|entry| run.catalog().measures[entry.measure as usize].name == name);
    entries.map(|entry| (entry.interval, entry.value)).collect()
}

#[test]
fn all_forms_give_the_run_worked_out_by_hand() {
    let saved_elsewhere = format!("My run\n\n{TEXT}").replace('\n', "\r\n").replace(".0000", ",0000");
    for form in [binary(false, 8), binary(true, 8), binary(true, 4), TEXT.into(), saved_elsewhere.into(), json().into()]
    {
        let run = read_bytes(form).unwrap();
        let summary = summary(&run);
        let regions: Vec<_> =
            summary.regions.iter().map(|r| (&*r.name, r.calls, r.inclusive_s, r.exclusive_s)).collect();
        assert_eq!(regions, [("program a.c:1", 2, 8.0, 2.0), ("USER a.c:7 EXPR=-3", 10, 6.0, 6.0)]);
        assert_eq!((summary.duration_s, summary.efficiency.dvm, &*summary.grid), (4.0, Some(0.5), &[1, 2][..]));
        assert_eq!([Band::Duplicated, Band::Transfer].map(|band| summary.bands_s[&band]), [Some(2.0); 2]);
        assert_eq!(measure(&run, "synchronisation"), [(1, 2.0)]);
        assert_eq!((run.host_name(1), run.catalog().sources[&1].line, repairs(&run)), (Some("h"), Some(7), vec![]));
    }
}

#[test]
fn a_cut_or_damaged_buffer_leaves_the_other_processors() {
    let mut file = binary(false, 8);
    let cut = read_bytes(&file[..file.len() - 9]).unwrap();
    *file.last_mut().unwrap() ^= 1;
    for (run, kind) in [(cut, RepairKind::CutShort), (read_bytes(&file).unwrap(), RepairKind::BrokenRecord)] {
        assert_eq!((run.ranks(), run.catalog().job_ranks, repairs(&run)[0].0), (1, Some(2), kind));
    }
    let error = read_bytes([b"99999999999", &file[5..]].concat()).err().unwrap();
    assert!(error.to_string().contains("bytes in a processor's buffer"), "{error}");
}

#[test]
fn an_interval_whose_processors_are_unknown_stays_in_its_parent() {
    let (root, inner) = TEXT.split_at(TEXT.find("INTERVAL ( NLINE=7").unwrap());
    let on_one = root.to_owned() + &inner.replacen("Processors                           2", "Processors 1", 1);
    for (text, repair) in [
        (&*on_one, (RepairKind::IntervalWithoutProcessors, 1, "line 13")),
        (&TEXT[..root.len() + 200], (RepairKind::CutShort, 1, "line 17")),
    ] {
        let run = read_bytes(text).unwrap();
        assert_eq!((summary(&run).regions[0].exclusive_s, repairs(&run)), (8.0, vec![repair]));
    }
}

#[test]
fn a_report_of_totals_alone_says_what_to_open() {
    for form in [json().replace("proc_times", "other"), TEXT.replace("The execution", "The comparative")] {
        assert!(read_bytes(form).err().unwrap().to_string().contains("open the sts.gz+"));
    }
    assert!(!super::json::recognises(br#"{"traceEvents":[{"args":{"inter":[],"nlev":1}}]}"#));
}
