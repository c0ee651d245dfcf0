//! Agreement with values from independent tools, on real traces that the project does not contain.

use serde_json::{Value, json};

use crate::support::{Sandbox, shared};

/// The entries for Pajé files in a list of reference values, each with its trace's path.
fn entries(list: &str) -> Vec<(String, Value)> {
    let all: Vec<Value> = serde_json::from_slice(&std::fs::read(shared(list)).unwrap()).unwrap();
    let folder = list.rsplit_once('/').unwrap().0;
    let paje = all.into_iter().filter(|entry| entry["path"].as_str().unwrap().contains("paje"));
    let found: Vec<_> =
        paje.map(|entry| (shared(&format!("{folder}/{}", entry["path"].as_str().unwrap())), entry)).collect();
    assert!(found.len() >= 5, "{list} lists few Pajé traces");
    found
}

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
            assert_eq!((&found["grid"], &found["grid_source"]), (&truth["grid"], &json!("messages")), "{trace}");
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
        let mut outliers = tracescape::analysis::Standing::of(&sample, &subject.baseline).unwrap().outliers;
        outliers.sort_unstable();
        let expected = if trace.contains("master-worker") { &json!([0]) } else { &truth["slow_ranks"] };
        assert_eq!(&json!(outliers), expected, "{trace}");
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn public_traces_agree_with_pj_dump() {
    for (trace, expected) in entries("traces/public/expected.json") {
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
        for wanted in expected["regions"].as_array().into_iter().flatten() {
            let region = region(&found, wanted["name"].as_str().unwrap());
            assert_eq!(region["calls"], wanted["calls"], "{trace}");
            if let Some(time) = seconds(wanted, "inclusive") {
                assert_close(&region["inclusive_s"], time, 1e-6, &trace);
            }
        }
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
        assert_eq!(found["repairs"] != json!([]), expected["repaired"] == true, "{trace}");
    }
}
