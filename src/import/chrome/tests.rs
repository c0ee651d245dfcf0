//! Blocks are an event or two long under test, so these also cross block boundaries.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::import::testing::{read_bytes, read_files, repairs, summary};
use crate::run::{Band, Direction, Kind, RepairKind, Run};

const US: i64 = 1000;

fn slice(name: &str, (pid, tid): (i64, i64), start: i64, length: i64) -> Value {
    json!({"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": start, "dur": length})
}

fn with(mut event: Value, more: Value) -> Value {
    event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    event
}

fn named(what: &str, (pid, tid): (i64, i64), name: &str) -> Value {
    json!({"ph": "M", "name": what, "pid": pid, "tid": tid, "args": {"name": name}})
}

fn read(events: Value) -> Run {
    read_bytes(events.to_string()).unwrap()
}

fn processors(run: &Run) -> Vec<(u32, &str, Kind)> {
    run.processor_ids().zip(run.processors()).map(|(id, p)| (p.rank, run.processor_name(id), p.kind())).collect()
}

/// Each span as `name start-end depth`, with a `'` for each track above the first.
fn spans(run: &Run, processor: u32) -> Vec<String> {
    let catalog = run.catalog();
    let show = |span: &crate::run::Span| {
        let name = &catalog.regions[catalog.intervals[span.interval as usize].region as usize];
        format!("{name} {}-{} {}{}", span.start / US, span.end / US, span.depth, "'".repeat(span.track.into()))
    };
    run.spans(processor, run.whole()).unwrap().map(show).collect()
}

#[test]
fn whole_slices_and_pairs_nest_together_in_any_order() {
    let run = read(json!([
        slice("inner", (1, 1), 20, 10),
        {"ph": "B", "name": "middle", "pid": "1", "tid": "1", "ts": "10"},
        {"ph": "E", "pid": 1, "tid": 1, "ts": 4e1},
        slice("outer", (1, 1), 0, 100),
        {"ph": "b", "name": "load", "cat": "net", "id": "0x1", "pid": 1, "tid": 1, "ts": 5},
        {"ph": "b", "name": "dns", "cat": "net", "id": "0x1", "pid": 1, "tid": 1, "ts": 6},
        {"ph": "e", "cat": "net", "id": "0x1", "pid": 1, "tid": 2, "ts": 16},
        {"ph": "e", "name": "load", "cat": "net", "id": "0x1", "pid": 1, "tid": 2, "ts": 50},
    ]));
    assert_eq!(spans(&run, 0), ["outer 0-100 0", "load 5-50 0'", "dns 6-16 1'", "middle 10-40 1", "inner 20-30 2"]);
    assert_eq!((run.processors().len(), repairs(&run)), (1, vec![]));
}

#[test]
fn only_flows_between_ranks_or_with_a_size_are_messages() {
    let flow = |phase: &str, id: u32, (pid, tid): (i64, i64), time: i64| json!({"ph": phase, "cat": "c", "id": id, "pid": pid, "tid": tid, "ts": time});
    let run = read(json!([
        slice("a", (10, 1), 0, 9),
        slice("a", (10, 2), 0, 9),
        slice("a", (9, 1), 0, 9),
        flow("f", 1, (9, 1), 4),
        with(flow("s", 1, (10, 1), 1), json!({"args": {"bytes": 64}})),
        flow("s", 2, (10, 1), 2),
        flow("f", 2, (10, 2), 3),
        flow("s", 3, (10, 1), 5),
        flow("t", 3, (9, 1), 6),
        with(slice("out", (10, 1), 7, 1), json!({"bind_id": "x", "flow_out": true})),
        with(slice("in", (9, 1), 8, 1), json!({"bind_id": "x", "flow_in": true})),
        with(flow("f", 4, (9, 1), 8), json!({"cat": "ac2g"})),
    ]));
    let received = run.messages(0, Direction::Received, run.whole()).unwrap();
    let received: Vec<_> = received.map(|m| (m.peer, m.sent / US, m.received / US, m.bytes)).collect();
    assert_eq!(received, [(1, 1, 4, 64), (1, 5, 6, 0), (1, 7, 8, 0)]);
    assert_eq!((run.catalog().other_links, repairs(&run)), (1, vec![]));
}

#[test]
fn counters_and_instants_belong_to_their_process() {
    let run = read(json!([
        slice("a", (1, 5), 0, 10),
        {"ph": "C", "name": "heap", "pid": 1, "ts": 0, "args": {"used": 4, "free": "6"}},
        {"ph": "C", "name": "heap", "pid": 1, "ts": 5, "args": {"free": 2, "used": 8}},
        {"ph": "C", "name": "loss", "pid": 1, "ts": 5, "args": {"value": 0.5}},
        {"ph": "i", "name": "tick", "pid": 1, "tid": 5, "ts": 3},
        {"ph": "i", "name": "epoch", "s": "g", "pid": 1, "tid": 5, "ts": 4},
    ]));
    let catalog = run.catalog();
    let means = (0..).zip(&catalog.series).map(|(index, series)| {
        (&*catalog.counters[series.counter as usize], series.processor, run.counter_mean(index, run.whole()).unwrap())
    });
    let expected = [("heap free", Some(0), 4.0), ("heap used", Some(0), 6.0), ("loss", Some(0), 0.25)];
    assert_eq!(means.collect::<Vec<_>>(), expected);
    assert_eq!([Some(0), None].map(|processor| run.events(processor, run.whole()).unwrap().count()), [1, 1]);
}

/// A file as PyTorch writes it, with the time base after the events.
fn pytorch(rank: i64, base: i64, start: i64, late: i64) -> String {
    let on_gpu = |category: &str, name: &str, stream: i64, from: i64, length: i64, args: Value| {
        with(
            slice(name, (0, stream), start + from, length),
            json!({"cat": category, "args": with(json!({"stream": stream}), args)}),
        )
    };
    let group = json!({"Process Group Name": "0", "Process Group Ranks": "[0, 1, 2, 3]", "dtype": "Half", "In msg nelems": 8, "Out msg nelems": 8});
    let peer = if rank == 0 { json!({"Dst Rank": 1}) } else { json!({"Src Rank": 0}) };
    let events = json!([
        with(slice("aten::mm", (77, 78), start + 5, 5), json!({"cat": "cpu_op"})),
        with(slice("cudaDeviceSynchronize", (77, 77), start, 100), json!({"cat": "cuda_runtime"})),
        on_gpu("kernel", "gemm", 7, 10, 20 + late, json!({})),
        on_gpu("gpu_memcpy", "Memcpy HtoD", 7, 80, 5, json!({})),
        on_gpu("gpu_user_annotation", "step", 7, 10, 75, json!({})),
        on_gpu("kernel", "ncclDevKernel_AllReduce_Sum", 9, 20 + late, 50 - late, group.clone()),
        on_gpu("kernel", "ncclDevKernel_SendRecv", 9, 70, 2, with(group, peer)),
        {"ph": "X", "cat": "Trace", "name": "PyTorch Profiler (0)", "pid": "Spans", "tid": "x", "ts": start, "dur": 100},
        {"ph": "M", "name": "process_labels", "pid": 0, "tid": 0, "args": {"labels": "GPU 0"}},
    ]);
    let info = json!({"rank": rank, "world_size": 4});
    format!(r#"{{"distributedInfo": {info}, "traceEvents": {events:#}, "baseTimeNanoseconds": {}}}"#, base * US)
}

#[test]
fn a_folder_of_pytorch_ranks_is_one_run() {
    let files = [
        ("b.json", pytorch(0, 5000, 0, 0)),
        ("a.json", pytorch(1, 4000, 1000, 30)),
        ("config.json", "{\"lr\": 1}".into()),
    ];
    let run = read_files(&files).unwrap();
    assert_eq!(
        (run.share_of_job().unwrap(), run.catalog().duration, repairs(&run)),
        ("2 of 4 ranks".into(), 100 * US, vec![])
    );
    assert_eq!(
        processors(&run)[4..],
        [
            (1, "rank 1, main thread", Kind::Main),
            (1, "rank 1, GPU 0, stream 7", Kind::Gpu),
            (1, "rank 1, GPU 0, stream 9", Kind::Stream),
            (1, "rank 1, thread 78", Kind::Helper),
        ]
    );
    let micros = |seconds: f64| (seconds * 1e6).round() as i64;
    let split = summary(&run).gpus.into_iter().map(|gpu| [gpu.compute_s, gpu.communication_s, gpu.idle_s].map(micros));
    assert_eq!(split.collect::<Vec<_>>(), [[20, 47, 8], [50, 17, 8]]);
    assert_eq!(run.processors()[0].totals[Band::Wait], 100 * US);

    let calls = [2, 6].map(|stream| *run.collectives(stream, run.whole()).unwrap().next().unwrap());
    assert_eq!(calls.map(|call| (call.operation, call.enter / US)), [(0, 20), (0, 50)]);
    assert_eq!(
        (run.operation(&calls[0]).unwrap().bytes, &run.catalog().communicators[0].ranks[..]),
        (32, &[0, 1, 2, 3][..])
    );
    let sent = run.messages(2, Direction::Sent, run.whole()).unwrap().next().unwrap();
    assert_eq!((sent.peer, sent.sent, sent.received, sent.bytes), (6, 70 * US, 72 * US, 16));
}

#[test]
fn the_cycles_of_one_rank_share_its_processors() {
    let run = read_files(&[("1.json", pytorch(0, 0, 0, 0)), ("2.json", pytorch(0, 0, 500, 0))]).unwrap();
    assert_eq!((run.processors().len(), run.ranks(), run.catalog().spans), (4, 1, 14));
}

#[test]
fn files_with_no_stated_rank_take_it_from_their_names() {
    let file = || json!([slice("a", (1, 1), 0, 1)]).to_string();
    let run =
        read_files(&[("t/rank10.json", file()), ("t/rank2.json", file()), ("t/rank3.json", "[]".into())]).unwrap();
    assert_eq!(processors(&run), [(2, "rank 2", Kind::Main), (10, "rank 10", Kind::Main)]);
}

#[test]
fn the_rows_that_jax_derives_do_not_count_as_work_of_the_gpu() {
    let run = read(json!({"traceEvents": [
        named("process_name", (1, 0), "/device:GPU:0"), named("process_name", (701, 0), "/host:CPU"),
        named("thread_name", (1, 1), "Stream #13(Compute)"), named("thread_name", (1, 2), "XLA Modules"),
        slice("fusion", (1, 1), 10, 10), slice("ncclDevKernel_AllGather", (1, 1), 30, 5),
        slice("jit_step", (1, 2), 10, 25), slice("PjitFunction", (701, 3), 0, 40),
    ]}));
    assert_eq!(processors(&run).iter().map(|p| p.2).collect::<Vec<_>>(), [Kind::Main, Kind::Gpu, Kind::Helper]);
    assert_eq!(summary(&run).gpus[0].shares().map(|share| (share * 100.0).round() as u32), [40, 20, 40]);
}

#[test]
fn horovods_open_list_has_a_row_for_each_tensor() {
    let run = read_bytes(
        r#"[{"name": "process_name", "ph": "M", "pid": 1, "args": {"name": "dense/bias"}},
        {"ph": "B", "name": "NEGOTIATE_ALLREDUCE", "ts": 0, "pid": 1},
        {"ph": "E", "ts": 7, "pid": 1, "args": {"dtype": "float32", "shape": "[10]"}},
        "#,
    )
    .unwrap();
    assert_eq!((processors(&run), repairs(&run)), (vec![(0, "dense/bias", Kind::Main)], vec![]));
    assert_eq!(run.processors()[0].totals[Band::Wait], 7 * US);
}

#[test]
fn a_broken_event_costs_only_itself() {
    let good = |name: &str| slice(name, (1, 1), 0, 1).to_string();
    for broken in [
        r#"{"ph":"X","name":"cut"#,
        r#"{"ph":"X","args":{"a":1"#,
        r#"{"ph":"X","args":{"dims":[[1,2"#,
        r#"{"ph":"X" "args":{"a":{"b":[1]}}}"#,
        "\0\0 garbage ]",
        &"{\"a\":".repeat(1000),
    ] {
        for (line_end, place) in [("\n", "line 2".to_owned()), ("", format!("byte {}", good("a").len() + 2))] {
            let run = read_bytes(format!("[{},{line_end}{broken},{line_end}{},{}]", good("a"), good("b"), good("c")))
                .unwrap();
            assert_eq!(run.catalog().spans, 3, "{broken}");
            let found = repairs(&run);
            assert!(
                found[0].0 == RepairKind::BrokenRecord && (found[0].2 == place || broken.starts_with('\0')),
                "{found:?}"
            );
        }
    }
}

#[test]
fn names_keep_what_their_writer_meant() {
    let event = |name: &str| format!(r#"{{"ph":"X","ts":0,"dur":1,"args":{{"x":nan,"y":,}},"name":"{name}"}}"#);
    let text = [r#"\u00e9\ud83d\ude00\"\\"#, r"C:\temp\x.py", r#"say "hi" now"#].map(event).join("\n");
    let run = read_bytes(text).unwrap();
    assert_eq!(run.catalog().regions, ["é😀\"\\", r"C:\temp\x.py", r#"say "hi" now"#]);
    assert_eq!(repairs(&run), [(RepairKind::BadText, 2, "line 2")]);
}

#[test]
fn an_object_that_stops_between_events_was_cut() {
    let run = read_bytes(format!("{{\"traceEvents\":[\n{},\n", slice("a", (1, 1), 0, 1))).unwrap();
    assert_eq!(repairs(&run)[0].0, RepairKind::CutShort);
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = r#"[a-c{}\[\],:"\\ é\n]{0,12}"#;
    let leaf = prop_oneof![Just(Value::Null), any::<f64>().prop_map(Value::from), text.prop_map(Value::from)];
    leaf.prop_recursive(4, 60, 6, move |inner| {
        let members = prop::collection::btree_map(text, inner.clone(), 0..6);
        prop_oneof![prop::collection::vec(inner, 0..6).prop_map(Value::from), members.prop_map(Value::from_iter)]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_serde_json_writes_is_read_back(
        events in prop::collection::vec((r#"[a-c{}\[\],:"\\ é\n\t]{0,12}"#, any_json()), 1..12),
        others in (any_json(), any_json()),
        is_pretty: bool,
    ) {
        let list = (0..).zip(&events).map(|(at, (name, args))| with(slice(name, (1, 1), at * 10, 5), json!({"args": args})));
        let document = json!({"a": others.0, "traceEvents": list.collect::<Vec<_>>(), "z": others.1});
        let run = read_bytes(if is_pretty { format!("{document:#}") } else { document.to_string() }).unwrap();
        let expected: Vec<_> = (0..).zip(&events).map(|(at, (name, _))| format!("{name} {}-{} 0", at * 10, at * 10 + 5)).collect();
        prop_assert_eq!((spans(&run, 0), repairs(&run)), (expected, vec![]));
    }
}

fn flow(phase: &str, (pid, tid): (i64, i64), time: i64, more: Value) -> Value {
    with(json!({"ph": phase, "id": 1, "pid": pid, "tid": tid, "ts": time}), more)
}

/// The sender and the two times of each message to `processor`.
fn received(run: &Run, processor: u32) -> Vec<(u32, i64, i64)> {
    let messages = run.messages(processor, Direction::Received, run.whole()).unwrap();
    messages.map(|m| (m.peer, m.sent / US, m.received / US)).collect()
}

#[test]
fn a_flow_that_points_at_a_slice_arrives_when_that_ends() {
    let (send, receive) = (slice("MPI_Send", (0, 0), 90, 5), slice("MPI_Recv", (1, 0), 10, 90));
    let ending = |time, more| json!([send, receive, flow("s", (0, 0), 90, json!({})), flow("f", (1, 0), time, more)]);
    let bound = |slice: &Value, way: &str| with(slice.clone(), json!({"bind_id": 1, way: true}));
    let bound = json!([bound(&send, "flow_out"), bound(&receive, "flow_in")]);
    for (events, start) in [(ending(10, json!({"bp": "e"})), 10), (ending(0, json!({})), 0), (bound, 10)] {
        let run = read(events);
        assert_eq!((received(&run, 1), repairs(&run)), (vec![(0, 90 - start, 100 - start)], vec![]));
    }
    assert_eq!(repairs(&read(ending(50, json!({"bp": "e"}))))[0].0, RepairKind::ClocksCorrected);
}

#[test]
fn flows_pair_by_name_first_and_join_threads_that_are_ranks() {
    let end = |phase, tid, time, name: &str| flow(phase, (0, tid), time, json!({"name": name}));
    let ranks = (0..3).flat_map(|n| [slice("a", (0, n), 0, 9), named("thread_name", (0, n), &format!("rank {n}"))]);
    let ends = [
        end("s", 0, 1, "to 1"),
        end("s", 0, 2, "to 2"),
        end("f", 2, 3, "to 2"),
        end("f", 1, 4, "to 1"),
        end("s", 2, 5, "send"),
        end("f", 0, 6, "receive"),
    ];
    let run = read(ranks.chain(ends).collect());
    assert_eq!([0, 1, 2].map(|rank| received(&run, rank)), [[(2, 5, 6)], [(0, 1, 4)], [(0, 2, 3)]]);
}

#[test]
fn pairs_written_as_their_scopes_end_keep_their_own_ends() {
    let pair =
        |name: &str, from: i64, to: i64| [json!({"ph": "B", "name": name, "ts": from}), json!({"ph": "E", "ts": to})];
    let run = read([pair("inner", 0, 10), pair("outer", 0, 100)].concat().into());
    assert_eq!(spans(&run, 0), ["outer 0-100 0", "inner 0-10 1"]);
}

#[test]
fn a_time_of_zero_among_epoch_times_is_dropped() {
    let run = read(json!([slice("a", (1, 1), 1_700_000_000_000_000, 5), slice("lost", (1, 1), 0, 0)]));
    assert_eq!((spans(&run, 0), repairs(&run)[0].0), (vec!["a 0-5 0".to_owned()], RepairKind::BadNumber));
}

#[test]
fn a_tensor_is_idle_between_its_operations() {
    let run = read(json!([0, 90].map(|start| slice("NEGOTIATE_ALLREDUCE", (1, 0), start, 10))));
    assert_eq!(run.processors()[0].totals[Band::Idle], 80 * US);
}

#[test]
fn the_pids_of_one_tensorflow_device_are_one_gpu() {
    let names = ["/device:GPU:0/stream:all", "/device:GPU:0/stream:14", "/job:a/device:GPU:0", "/device:GPU:0/memcpy"];
    let pids =
        (0..).zip(names).flat_map(|(pid, name)| [named("process_name", (pid, 0), name), slice("op", (pid, 0), 0, 9)]);
    let gpus = summary(&read(pids.collect())).gpus;
    assert_eq!(gpus.iter().map(|gpu| gpu.compute_s).collect::<Vec<_>>(), [9e-6]);
}

fn operators(rank: Option<u32>, pids: &[i64]) -> String {
    let events: Vec<_> = pids.iter().map(|&pid| with(slice("mm", (pid, 1), 0, 1), json!({"cat": "cpu_op"}))).collect();
    json!({"distributedInfo": {"rank": rank}, "traceEvents": events}).to_string()
}

#[test]
fn ranks_keep_the_numbers_of_their_pids_files_or_folders() {
    for (names, pids) in
        [(["a", "b"], [0, 3]), (["t_0.json", "t_3.json"], [70, 71]), (["rank0/t1", "rank3/t1"], [7, 7])]
    {
        let run = read_files(&[0, 1].map(|index| (names[index], operators(None, &[pids[index]])))).unwrap();
        assert_eq!(processors(&run).iter().map(|p| p.0).collect::<Vec<_>>(), [0, 3]);
    }
    assert_eq!(read_bytes(operators(Some(0), &[70, 71])).unwrap().ranks(), 2);
}

#[test]
fn separate_runs_in_one_folder_are_not_merged() {
    let first = || operators(Some(0), &[70]);
    for files in [
        [("a.json", first()), ("b.json", operators(Some(0), &[90]))],
        [("a.json", first()), ("merged.json", operators(None, &[70, 71]))],
        ["2024_01_01_10_00_00/h.trace.json", "2024_01_02_10_00_00/h.trace.json"].map(|name| (name, first())),
    ] {
        assert!(read_files(&files).err().unwrap().to_string().contains("it holds 2 runs"));
    }
}
