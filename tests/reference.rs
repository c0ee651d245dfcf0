//! Agreement with values from independent tools, on real traces that the project does not contain.

use serde_json::{Value, json};

use crate::support::{Sandbox, entries, shared};

/// The summary of `trace`, which must be the same after `prepare`.
fn summary(trace: &str) -> Value {
    let sandbox = Sandbox::new();
    let raw = sandbox.json(&["summary", trace]);
    sandbox.output(&["prepare", trace, "-o", "run.tscape"]);
    assert_eq!(sandbox.json(&["summary", "run.tscape"]), raw, "{trace}");
    raw
}

/// A time in seconds. Keys that end in `_file_units` hold milliseconds.
fn seconds(entry: &Value, key: &str) -> Option<f64> {
    entry[format!("{key}_s")].as_f64().or_else(|| Some(entry[format!("{key}_file_units")].as_f64()? / 1e3))
}

#[track_caller]
fn assert_close(found: &Value, expected: f64, tolerance: f64, what: &str) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{what}: {found}, not {expected}");
}

fn region<'a>(summary: &'a Value, name: &str) -> &'a Value {
    summary["regions"].as_array().unwrap().iter().find(|region| region["name"] == name).unwrap()
}

fn of_format(format: &str) -> Vec<(String, Value)> {
    let mut found = [entries("traces/public/expected.json"), entries("traces/dvm/expected.json")].concat();
    found.retain(|(_, entry)| entry["format"] == format);
    assert!(found.len() >= 2, "there are too few samples of {format}");
    found
}

/// Checks the regions of the reference, but for those whose names start with one of `left_out`.
#[track_caller]
fn assert_regions(found: &Value, expected: &Value, left_out: &[&str], trace: &str) {
    for wanted in expected["regions"].as_array().into_iter().flatten() {
        let name = wanted["name"].as_str().unwrap();
        if !left_out.iter().any(|start| name.starts_with(start)) {
            assert_eq!(region(found, name)["calls"], wanted["calls"], "{trace}: {name}");
            if let Some(time) = seconds(wanted, "inclusive") {
                assert_close(&region(found, name)["inclusive_s"], time, 1e-6, trace);
            }
        }
    }
}

fn count(entry: &Value, key: &str) -> u64 {
    entry[key].as_u64().unwrap_or(0)
}

fn with_spans(expected: &Value) -> u64 {
    expected["processors_with_spans"].as_u64().unwrap_or(count(expected, "processors"))
}

fn repair_kinds(summary: &Value) -> Vec<&str> {
    summary["repairs"].as_array().unwrap().iter().map(|repair| repair["kind"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn planted_runs_agree_with_their_truth() {
    for (trace, truth) in entries("traces/made/truth.json") {
        let found = summary(&trace);
        for key in ["processors", "spans", "messages", "duration_s"] {
            assert_eq!(found[key], truth[key], "{trace}: {key}");
        }
        // A master and its workers have no one right grid.
        if !trace.contains("master-worker") {
            let source = if trace.contains("otf2") { "topology" } else { "messages" };
            assert_eq!((&found["grid"], &found["grid_source"]), (&truth["grid"], &json!(source)), "{trace}");
        }
        for (name, time) in truth["seconds_by_state"].as_object().unwrap() {
            assert_close(&region(&found, name)["inclusive_s"], time.as_f64().unwrap(), 1e-6, name);
        }
        let computing = truth["seconds_by_state"]["computing"].as_f64().unwrap();
        let total = truth["duration_s"].as_f64().unwrap() * truth["processors"].as_f64().unwrap();
        assert_close(&found["bands_s"]["compute"], computing, 1e-6, &trace);
        assert_close(&found["efficiency"]["parallel"], computing / total, 1e-6, &trace);
        assert_eq!(found["repairs"], json!([]), "{trace}");
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn exactly_the_planted_ranks_stand_out() {
    for (trace, truth) in entries("traces/made/truth.json") {
        let (_, subject) = crate::support::open(&trace);
        let sample = tracescape::analysis::Sample::take(&subject.run, subject.run.whole()).unwrap();
        let mut outliers = tracescape::analysis::Standing::of(&sample, &subject.baseline(None).unwrap()).outliers;
        outliers.sort_unstable();
        let expected = if trace.contains("master-worker") { &json!([0]) } else { &truth["slow_ranks"] };
        assert_eq!(&json!(outliers), expected, "{trace}");
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn paje_traces_agree_with_pj_dump() {
    for (trace, expected) in of_format("paje") {
        let found = summary(&trace);
        let processors = match trace.rsplit('/').nth(1).unwrap() {
            // pj_dump counts a StarPU worker and its thread apart.
            "starpu-cholesky" => json!(4),
            // These hold only counters, so their hosts are the processors. pj_dump's rule gives none.
            "simgrid-masterworker" | "simgrid-categories" => json!(5),
            "simgrid-grid5000" => json!(1528),
            // pj_dump rejects it. It has 63 push lines, on 14 threads, a monitor and the JVM.
            "java-threads" => {
                assert_eq!((&found["spans"], &found["processors"]), (&json!(63), &json!(16)));
                continue;
            }
            _ => expected["processors"].clone(),
        };
        assert_eq!((&found["processors"], &found["spans"]), (&processors, &expected["spans"]), "{trace}");
        assert_close(&found["duration_s"], seconds(&expected, "duration").unwrap(), 1e-9, &trace);
        assert_eq!((&found["messages"]["count"], &found["repairs"]), (&json!(0), &json!([])), "{trace}");
        assert_regions(&found, &expected, &[], &trace);
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn damaged_traces_give_the_right_result() {
    for (trace, expected) in entries("traces/quirks/expected.json") {
        if let Some(names) = expected["message_names"].as_array() {
            let words: Vec<_> = names.iter().map(|name| name.as_str().unwrap()).collect();
            Sandbox::new().run(&["summary", &trace]).assert_fails(1, &words);
            continue;
        }
        let found = summary(&trace);
        for key in ["processors", "spans", "duration_s"] {
            assert_eq!(found[key], expected[key], "{trace}: {key}");
        }
        assert_eq!(found["messages"]["count"], expected["messages"]["count"].as_u64().unwrap_or(0), "{trace}");
        // These need no report by the reference, but something is changed in them all the same.
        let is_mended = ["bad-escapes", "unordered", "receive-before-send"].iter().any(|name| trace.contains(name));
        assert_eq!(found["repairs"] != json!([]), expected["repaired"] == true || is_mended, "{trace}");
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn one_run_is_the_same_in_three_formats() {
    let [paje, others @ ..] = [".paje.gz", ".json.gz", "-otf2.tar.gz"].map(|ending| {
        let trace = shared(&format!("traces/made/stencil-4x4x4-slow-plane{ending}"));
        let (found, run) = (summary(&trace), crate::support::open(&trace).1.run);
        let name =
            |interval: u32| run.catalog().regions[run.catalog().intervals[interval as usize].region as usize].clone();
        let spans =
            run.processor_ids().flat_map(|rank| run.spans(rank, run.whole()).unwrap().map(move |span| (rank, span)));
        let spans: Vec<_> =
            spans.map(|(rank, span)| (rank, span.start, span.end, span.depth, name(span.interval))).collect();
        (
            ["regions", "efficiency", "bands_s", "messages", "collectives", "collective_operations"]
                .map(|key| found[key].clone()),
            spans,
        )
    });
    for other in others {
        assert_eq!(other.0, paje.0);
        assert!(other.1 == paje.1, "the spans differ");
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn otf2_traces_agree_with_the_library() {
    for (anchor, expected) in of_format("otf2") {
        let found = summary(&anchor);
        assert_eq!(summary(anchor.rsplit_once('/').unwrap().0), found, "{anchor}");
        let spans = count(&expected, "spans") + count(&expected, "unclosed");
        assert_eq!((count(&found, "processors"), count(&found, "spans")), (with_spans(&expected), spans), "{anchor}");
        assert_eq!(found["messages"], expected["messages"], "{anchor}");
        assert_close(&found["duration_s"], seconds(&expected, "duration").unwrap(), 1.1e-9, &anchor);
        assert_regions(&found, &expected, &[], &anchor);
        let repairs = if count(&expected, "unclosed") > 0 { vec!["ended_with_caller"] } else { vec![] };
        assert_eq!(repair_kinds(&found), repairs, "{anchor}");
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn chrome_traces_agree_with_pythons_json() {
    for (trace, expected) in of_format("chrome") {
        let found = summary(&trace);
        // The slices that are a tracer's bookkeeping each have a lane to themselves.
        let (bookkeeping, kept, left_out) =
            match trace.split("chrome/").last().unwrap().split(['-', '/']).collect::<Vec<_>>()[..] {
                ["kineto", "two", ..] => (2, 0, &["PyTorch Profiler"][..]),
                ["kineto", ..] => (1, 0, &["PyTorch Profiler"][..]),
                ["clang", ..] => (19, 0, &["Total "][..]),
                // Five slices that never end are kept, and add to these regions. So are eight asynchronous ones.
                ["chrome", ..] => (0, 5 + 8, &["MessageLoop", "ThreadController"][..]),
                _ => (0, 0, &[][..]),
            };
        assert_eq!(count(&found, "processors"), count(&expected, "processors") - bookkeeping, "{trace}");
        assert_eq!(count(&found, "spans"), count(&expected, "spans") - bookkeeping + kept, "{trace}");
        assert_eq!(
            (&found["duration_s"], &found["messages"]["count"]),
            (&expected["duration_s"], &json!(0)),
            "{trace}"
        );
        assert_regions(&found, &expected, left_out, &trace);
        assert_eq!(repair_kinds(&found).is_empty(), kept == 0, "{trace}");
    }
}

/// The figures are from `get_temporal_breakdown` of HolisticTraceAnalysis 0.5.0: compute, non-compute
/// and idle in microseconds, with `include_last_profiler_step` and `HTA_DISABLE_NS_ROUNDING=1`.
#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn gpus_split_their_time_as_holistic_trace_analysis_does() {
    for (name, gpu, times, tolerance) in [
        ("two-ranks", 0, [210_320.0, 337_336.0, 675_191.0], 1e-6),
        ("two-ranks", 1, [271_973.0, 308_077.0, 651_136.0], 1e-6),
        ("nccl", 0, [115_655.847, 41_844.167, 503_050.991], 1e-6),
        ("ns-resolution", 0, [468_153.602, 4_300.839, 7_574.786], 1e-4),
        ("rocm-mi250", 0, [110.881, 38.161, 8_762.845], 1e-6),
        // It counts the marks of synchronisation on a stream as work.
        ("alexnet", 0, [10_637.0, 55_690.0, 12_929_684.0], 0.01),
    ] {
        let found = summary(&shared(&format!("traces/public/chrome/kineto-{name}")));
        for (key, micros) in ["compute_s", "communication_s", "idle_s"].into_iter().zip(times) {
            assert_close(&found["gpus"][gpu][key], micros / 1e6, micros / 1e6 * tolerance, name);
        }
    }
    let partial = Sandbox::new().output(&["summary", &shared("traces/public/chrome/kineto-two-ranks")]);
    assert!(partial.contains("2 of 128 ranks") && partial.contains("20 calls; 10 operations"), "{partial}");
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn paraver_traces_agree_with_their_records_and_with_pypop() {
    for (trace, expected) in of_format("paraver") {
        let found = summary(&trace);
        assert_eq!(count(&found, "processors"), with_spans(&expected), "{trace}");
        // Calls are spans too.
        assert!(count(&found, "spans") > count(&expected, "spans"), "{trace}");
        assert_eq!(
            (&found["duration_s"], &found["messages"]),
            (&expected["duration_s"], &expected["messages"]),
            "{trace}"
        );
        assert_regions(&found, &expected, &[], &trace);
        for (key, published) in expected["efficiency"].as_object().into_iter().flatten() {
            assert_close(&found["efficiency"][key], published.as_f64().unwrap(), 1e-7, &trace);
        }
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn profiles_agree_with_their_own_tools() {
    for (trace, expected) in ["cube", "tau", "dvm"].map(of_format).concat() {
        let found = summary(&trace);
        assert_eq!((&found["format"], repair_kinds(&found)), (&expected["format"], vec![]), "{trace}");
        assert_regions(&found, &expected, &[], &trace);
        for key in ["processors", "grid"].into_iter().filter(|&key| !expected[key].is_null()) {
            assert_eq!(found[key], expected[key], "{trace}");
        }
        if let Some(duration) = seconds(&expected, "duration") {
            assert_close(&found["duration_s"], duration, 1e-4, &trace);
            assert_close(&found["efficiency"]["dvm"], expected["efficiency"]["dvm"].as_f64().unwrap(), 1e-4, &trace);
        }
    }
}
