//! Caches, sharing and locks, from the command line.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{SAMPLE, Sandbox, shared};

const HEADER: &str = "time_ns,thread,op,address,size,site\n";
const SYMBOLS: &str = "name,address,size\ncounters,0x1000,4096\ninput,0x8000,64\nbusy,0x9000,40\nquiet,0x9040,256\n";

/// In each of 100 rounds, each of `threads` reads `input` and writes its counter. Those are `stride` bytes apart.
pub fn counting(threads: u64, stride: u64) -> String {
    (0..100 * threads).fold(HEADER.to_owned(), |mut table, step| {
        let (time, thread) = (step * 100, step % threads);
        writeln!(table, "{time},{thread},R,0x8000,8,sum.c:16").unwrap();
        writeln!(table, "{},{thread},W,{:#x},8,sum.c:17", time + 50, 0x1000 + thread * stride).unwrap();
        table
    })
}

/// Two threads take `busy` in turn for 100 ns, ten times each, and ask 60 ns early. Then each takes its own `quiet`.
pub fn locking() -> String {
    (0..20).fold(HEADER.to_owned(), |mut table, turn| {
        let (got, thread) = (100 + turn * 100, turn % 2);
        let quiet = 0x9040 + thread * 64;
        for (time, op, address) in [
            (got - 60, "lock_request", 0x9000),
            (got, "lock_acquire", 0x9000),
            (got + 100, "lock_release", 0x9000),
            (got + 110, "lock_acquire", quiet),
            (got + 120, "lock_release", quiet),
        ] {
            writeln!(table, "{time},{thread},{op},{address:#x},40,queue.c:13").unwrap();
        }
        table
    })
}

pub fn with_table(table: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table).write("t.symbols.csv", SYMBOLS);
    sandbox
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|each| each["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

/// The kind and the object of each finding.
fn findings(report: &Value) -> Vec<[&str; 2]> {
    let all = report["findings"].as_array().unwrap().iter();
    all.map(|each| [&each["why"], &each["where"]["object"]].map(|word| word.as_str().unwrap_or_default())).collect()
}

#[test]
fn false_sharing_is_charged_and_named_and_padding_ends_it() {
    let sandbox = with_table(&counting(4, 8));
    let report = sandbox.json(&["memory", "t.csv"]);
    let misses = json!({"cold": 4, "capacity": 0, "conflict": 0, "true_sharing": 0, "false_sharing": 396});
    assert_eq!((&report["accesses"], &report["misses"]["cold"]), (&json!(800), &json!(8)));
    assert_eq!([&report["objects"][0]["name"], &report["sites"][0]["name"]], ["counters", "sum.c:17"]);
    assert_eq!(
        [&report["objects"][0]["misses"], &report["sites"][0]["misses"], &report["lines"][0]["misses"]],
        [&misses; 3]
    );
    assert_eq!(report["lines"][0]["threads"][2]["writes"], json!([{"start": 16, "end": 24}]));
    assert_eq!(named(&report["threads"], "thread 3")["misses"]["false_sharing"], 99);
    let text = sandbox.json(&["diagnose", "t.csv"])["findings"][0]["text"].to_string();
    assert!(
        text.contains("Threads 0-3 write different bytes of one line of `counters`: 98% of all misses. Pad"),
        "{text}"
    );
    insta::assert_snapshot!(sandbox.output(&["memory", "t.csv"]));

    assert!(findings(&with_table(&counting(4, 64)).json(&["memory", "t.csv"])).is_empty());
    let longer_lines = with_table(&counting(4, 64)).json(&["memory", "t.csv", "--cache", "32K:8:256"]);
    assert_eq!(findings(&longer_lines), [["false_sharing", "counters"]]);
    assert_eq!(findings(&with_table(&counting(4, 0)).json(&["memory", "t.csv"])), [["true_sharing", "counters"]]);
}

#[test]
fn locks_get_their_waits_holds_and_order() {
    let report = with_table(&locking()).json(&["memory", "t.csv"]);
    let busy = &report["locks"][0];
    assert_eq!([&busy["name"], &busy["site"]], ["busy", "queue.c:13"]);
    assert_eq!([&busy["wait_s"], &busy["hold_s"], &busy["contended"]], [&json!(1.2e-6), &json!(2e-6), &json!(19)]);
    assert_eq!(busy["hand_overs"], json!([{"from": 0, "to": 1, "count": 10}, {"from": 1, "to": 0, "count": 9}]));
    assert_eq!(named(&report["locks"], "quiet+64")["wait_s"], 0.0);
    assert_eq!(findings(&report), [["lock_contention", "busy"]]);
}

#[test]
fn locks_come_from_otf2_too() {
    let trace = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/otf2/rare-records.tar.gz");
    let report = Sandbox::new().json(&["memory", trace]);
    let holds: Vec<_> = report["locks"].as_array().unwrap().iter().map(|lock| &lock["hold_s"]).collect();
    assert_eq!((holds, &report["accesses"]), (vec![&json!(0.001); 2], &Value::Null));
}

#[test]
fn a_table_gives_the_same_however_it_was_saved_and_once_prepared() {
    let table = counting(3, 8);
    let sandbox = with_table(&table);
    let expected = sandbox.json(&["memory", "t.csv"]);
    let mut by_thread: Vec<_> = table.lines().skip(1).collect();
    by_thread.sort_by_key(|row| row.split(',').nth(1));
    for (how, text) in [
        ("CRLF and a byte-order mark", format!("\u{feff}{}", table.replace('\n', "\r\n"))),
        ("semicolons", table.replace(',', ";")),
        ("tabs", table.replace(',', "\t")),
        ("blanks", table.replace(',', "  ")),
        ("quotes", table.replace("sum.c:17", "\"sum.c:17\"")),
        ("a title and empty rows", format!("Run of 2 March\n\n{}", table.replace('\n', "\n,,,,,\n"))),
        (
            "other words",
            table.replace(HEADER, "Time (ns), TID, Operation, Addr, Bytes, Source\n").replace(",R,", ",load,"),
        ),
        ("bare hexadecimal", table.replace("0x", "0000")),
        ("one thread after the other", HEADER.to_owned() + &by_thread.join("\n")),
    ] {
        assert_eq!(sandbox.write("t.csv", text).json(&["memory", "t.csv"]), expected, "{how}");
    }
    sandbox.write(
        "nm",
        "0000000000001000 0000000000001000 B counters\n0000000000008000 0000000000000040 D input\n  U puts\n",
    );
    sandbox.write("u.csv", &table).output(&["prepare", "u.csv", "--symbols", "nm", "-o", "run.tscape"]);
    assert_eq!(sandbox.json(&["memory", "run.tscape"]), expected);
}

#[test]
fn mistakes_are_explained() {
    let sandbox = with_table(&counting(2, 8));
    sandbox.output(&["prepare", "t.csv", "-o", "run.tscape"]);
    sandbox.write("bad", "name,address,size\nx,0x10,big\n").write("back.csv", "time,op,address\n5,R,0x10\n4,R,0x10\n");
    sandbox
        .write("empty.lackey", "==1== Lackey, an example Valgrind tool\n==1== Exit code: 0\n")
        .write("elf", "\x7fELF");
    for (arguments, status, words) in [
        (&["t.csv", "--cache", "32K"][..], 2, "SIZE:WAYS:LINE"),
        (&["t.csv", "--cache", "1000:8:64"], 2, "multiple of ways × line"),
        (&["t.csv", "--cache", "32K:8:48"], 2, "power of two"),
        (&["t.csv", "--symbols", "absent"], 1, "absent: No such file"),
        (&["t.csv", "--symbols", "bad"], 1, "bad: line 2"),
        (&["t.csv", "--program", "bad"], 1, "no ELF binary"),
        (&["t.csv", "--program", "elf"], 1, "elf: the program cannot be read"),
        (&["back.csv"], 1, "line 3"),
        (&["empty.lackey"], 1, "--trace-mem=yes"),
        (&["run.tscape", "--cache", "1K:1:64"], 1, "give them to `prepare`"),
        (&[SAMPLE], 1, "no memory accesses"),
        (&[SAMPLE, "--cache", "1K:1:64"], 1, "leave out"),
    ] {
        sandbox.run(&[&["memory"], arguments].concat()).assert_fails(status, &[words]);
    }
}

/// Builds a C program, records it as the manual says, and returns what `memory` makes of that.
#[cfg(target_os = "linux")]
fn recorded(source: &str, flag: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("sums.c", source);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/record-memory");
    for line in [&["gcc", "-O1", "-g", "-pthread", flag, "sums.c", "-o", "sums"][..], &[script, "sums", "./sums", "3"]]
    {
        let mut command = std::process::Command::new(line[0]);
        let outcome = crate::support::Outcome::of(command.args(&line[1..]).current_dir(sandbox.path("")));
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    }
    let outcome = sandbox.run(&["memory", "sums.lackey.gz", "--json"]);
    assert_eq!(outcome.stderr, "");
    serde_json::from_str(&outcome.stdout).unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_of_ones_own_is_recorded_with_its_lines_heap_and_locks() {
    let source = include_str!("../scripts/memory/sums.c");
    let site = |text: &str| format!("sums.c:{}", 1 + source.lines().position(|line| line.contains(text)).unwrap());
    let report = recorded(source, "-DPLAIN");
    assert_eq!(findings(&report), [["false_sharing", "sums"]]);
    assert_eq!(report["findings"][0]["where"]["region"], site(".sum += "));
    assert_eq!(named(&report["objects"], &format!("heap({})", site("malloc(")))["accesses"], 4000 + 3 * 4000);
    assert_eq!(named(&report["locks"], "total_lock")["acquisitions"], 12);
    assert_eq!(named(&report["barriers"], "round_end")["acquisitions"], 12);
    assert!(findings(&recorded(source, "-DPADDED")).is_empty());
}

#[test]
#[cfg(target_os = "linux")]
fn openmp_shows_its_critical_section_and_its_uneven_work() {
    let program = |body: &str| {
        "#include <omp.h>\nvolatile long own[4][8] __attribute__((aligned(64)));\nint main(void) {\n\
         #pragma omp parallel num_threads(4)\n{ int t = omp_get_thread_num();\n"
            .to_owned()
            + body
            + "\n} }\n"
    };
    let queued =
        "for (int i = 0; i < 50; i++)\n#pragma omp critical(tally)\nfor (int j = 0; j < 500; j++) own[t][0]++;";
    assert_eq!(findings(&recorded(&program(queued), "-fopenmp"))[0], ["lock_contention", ".gomp_critical_user_tally"]);
    let uneven = recorded(&program("for (int j = 0; j < (t == 2 ? 200000 : 20000); j++) own[t][0]++;"), "-fopenmp");
    assert_eq!((findings(&uneven)[0][0], &uneven["findings"][0]["where"]["ranks"]), ("load_imbalance", &json!([2])));
}

#[test]
#[cfg(target_os = "linux")]
fn a_lock_around_a_short_section_is_charged_its_own_misses() {
    let source = "#include <pthread.h>\npthread_mutex_t busy __attribute__((aligned(64)));\nint main(void) {\n\
        #pragma omp parallel num_threads(4)\n\
        for (int i = 0; i < 2000; i++) pthread_mutex_lock(&busy), pthread_mutex_unlock(&busy);\n}\n";
    assert_eq!(findings(&recorded(source, "-fopenmp")), [["lock_contention", "busy"]]);
}

fn recordings() -> Vec<(Value, &'static str, String)> {
    let truth: Value = serde_json::from_slice(&std::fs::read(shared("traces/memory/truth.json")).unwrap()).unwrap();
    let both = |trace: &Value| {
        ["csv", "lackey"].map(|kind| {
            (trace.clone(), kind, shared(&format!("traces/memory/{}", trace[kind]["path"].as_str().unwrap())))
        })
    };
    truth["traces"].as_array().unwrap().iter().flat_map(both).collect()
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn misses_equal_those_of_cachegrind() {
    let mut compared = 0;
    for (truth, _, path) in recordings() {
        for d1 in truth["cachegrind"]["d1"].as_array().into_iter().flatten() {
            let cache = format!("{}:{}:{}", d1["size"], d1["ways"], d1["line"]);
            let report = Sandbox::new().json(&["memory", &path, "--cache", &cache]);
            for (object, kind) in [("matrix", "read_misses"), ("table", "read_misses"), ("table", "write_misses")] {
                assert_eq!(named(&report["objects"], object)[kind], d1[format!("{object}_{kind}")], "{path} {cache}");
                compared += 1;
            }
        }
    }
    assert_eq!(compared, 60);
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn each_recorded_program_gets_its_diagnosis() {
    for (truth, kind, path) in recordings() {
        let report = Sandbox::new().json(&["memory", &path]);
        let expected: &[_] = match (truth["diagnosis"].as_str().unwrap(), kind) {
            ("false sharing", _) => &[["false_sharing", "counters"]],
            ("true sharing", _) => &[["true_sharing", "total"]],
            ("conflict misses", _) => &[["conflict_misses", "matrix"]],
            ("lock contention", "csv") => &[["lock_contention", "queue_lock"], ["true_sharing", "queue"]],
            ("lock contention", _) => &[["true_sharing", "queue_lock"], ["true_sharing", "queue"]],
            _ => &[],
        };
        assert_eq!(findings(&Sandbox::new().json(&["diagnose", &path])), expected, "{path}");
        for (name, object) in truth[kind]["objects"].as_object().unwrap() {
            let found = named(&report["objects"], name);
            assert_eq!(found["accesses"], object["reads"].as_u64().unwrap() + object["writes"].as_u64().unwrap());
            let is_false =
                found["misses"]["false_sharing"].as_u64().unwrap() * 1000 > found["accesses"].as_u64().unwrap();
            assert_eq!(is_false, expected == [["false_sharing", name]], "{path}: {found}");
        }
        if let Some(lock) = truth[kind]["locks"].get("queue_lock") {
            let nanos = |field: &str| (report["locks"][0][field].as_f64().unwrap() * 1e9).round() as u64;
            assert_eq!([&lock["wait_ns"], &lock["hold_ns"]], [nanos("wait_s"), nanos("hold_s")]);
            assert_eq!(report["locks"][0]["contended"], lock["requests_while_held"]);
        }
    }
}
