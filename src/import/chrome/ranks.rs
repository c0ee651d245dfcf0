//! Decides which pids are ranks and which are their GPUs, once all metadata has been read.

use std::collections::BTreeMap;

use super::numbering::{check_one_run, numbers};
use super::threads::{Identity, Thread, Threads};
use crate::run::builder::{Builder, Lane};
use crate::run::text::rank_in;
use crate::run::{Band, Kind, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Cpu,
    Gpu,
    /// A further view of a process: a copy engine, a lower API or the profiler's own work.
    Accessory,
    /// It has no slices.
    Silent,
}

/// One pid and its threads.
struct Pid<'a> {
    identity: &'a Identity,
    threads: Vec<&'a Thread>,
    role: Role,
    /// For one of several ranks that share the pid, its number.
    thread_rank: Option<u32>,
}

/// The pids of one rank, its own first.
pub(super) struct Rank<'a> {
    pub writer: &'a Threads,
    pids: Vec<Pid<'a>>,
    pub stated: Option<u32>,
}

impl Rank<'_> {
    pub fn pid(&self) -> &Identity {
        self.pids[0].identity
    }

    pub fn processes(&self) -> impl Iterator<Item = &Identity> {
        self.pids.iter().filter(|pid| pid.role == Role::Cpu).map(|pid| pid.identity)
    }
}

pub(super) fn assign(writers: &[Threads], builder: &mut Builder) -> Result<()> {
    let ranks: Vec<_> = writers.iter().flat_map(ranks_of).collect();
    check_one_run(&ranks)?;
    for (rank, number) in ranks.iter().zip(numbers(&ranks)) {
        describe_lanes(rank, number, (ranks.len() > 1, writers.len() > 1), builder);
    }
    for writer in writers {
        let lanes = writer.all.iter().map(|thread| thread.lane).chain(writer.global_lane);
        lanes.for_each(|lane| builder.lane_mut(lane).time_base = writer.time_base);
    }
    Ok(())
}

impl Identity {
    fn title(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.id)
    }

    fn order(&self) -> (Option<i64>, Option<i128>) {
        (self.sort_index, self.id.parse().ok())
    }

    /// TensorFlow has a pid for each stream, one for all of them, and one for the launches.
    fn repeats_streams(&self) -> bool {
        self.device_name().is_some_and(|name| name.contains("/stream:all") || name.starts_with("/job:"))
    }

    /// `GPU 0`, `GPU0` or `/device:TPU:0`, but not Chrome's `GPU Process`.
    fn device_name(&self) -> Option<&str> {
        self.label.iter().map(String::as_str).chain([self.title()]).find(|name| {
            let name = name.to_lowercase();
            let is_numbered = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || b" :_-#".contains(&byte));
            name.strip_prefix("gpu").is_some_and(is_numbered)
                || name.contains("device:gpu")
                || name.contains("device:tpu")
        })
    }
}

/// The threads of each pid or, where they are named as several ranks, of each rank in it.
fn threads_by_pid(writer: &Threads) -> BTreeMap<(usize, Option<u32>), Vec<&Thread>> {
    let rank_of = |thread: &Thread| rank_in(thread.identity.name.as_ref().unwrap_or(&thread.identity.id));
    let mut bounds = vec![(Some(u32::MAX), None); writer.processes.len()];
    for thread in writer.all.iter().filter(|thread| thread.has_slices) {
        let (least, most) = &mut bounds[thread.process];
        (*least, *most) = (rank_of(thread).min(*least), rank_of(thread).max(*most));
    }
    let mut threads_of: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for thread in &writer.all {
        let (least, most) = bounds[thread.process];
        let rank = (least.is_some() && least < most).then(|| rank_of(thread)).flatten();
        threads_of.entry((thread.process, rank)).or_default().push(thread);
    }
    threads_of
}

fn ranks_of(writer: &Threads) -> Vec<Rank<'_>> {
    let has_hip = writer.processes.iter().any(|process| process.title() == "CPU HIP API");
    let has_streams =
        writer.processes.iter().any(|process| process.title().contains("/stream:") && !process.repeats_streams());
    let pids = threads_by_pid(writer).into_iter().map(|((process, thread_rank), mut threads)| {
        let identity = &writer.processes[process];
        threads.sort_by_key(|thread| (thread.identity.id != identity.id, thread.identity.order()));
        let role = match identity.title() {
            _ if !threads.iter().any(|thread| thread.has_slices) => Role::Silent,
            _ if has_streams && identity.repeats_streams() => Role::Accessory,
            _ if identity.device_name().is_some() || threads.iter().any(|thread| thread.runs_kernels) => Role::Gpu,
            "COPY" | "Markers and Ranges" | "Task Environment" => Role::Accessory,
            "CPU HSA API" if has_hip => Role::Accessory,
            _ if writer.is_pytorch && identity.id.starts_with('-') => Role::Accessory,
            _ => Role::Cpu,
        };
        Pid { identity, threads, role, thread_rank }
    });
    let mut pids: Vec<_> = pids.collect();
    pids.sort_by_key(|pid| (pid.role != Role::Cpu, pid.identity.order()));

    let count = |role| pids.iter().filter(|pid| pid.role == role).count();
    let (cpus, gpus) = (count(Role::Cpu), count(Role::Gpu));
    if cpus + gpus + count(Role::Accessory) == 0 {
        // Counters alone: each pid stands for itself.
        return pids.into_iter().map(|pid| Rank { writer, pids: vec![pid], stated: None }).collect();
    }
    // A merged file may have kept the header of its first rank.
    let runs_operators = |pid: &&Pid<'_>| pid.threads.iter().any(|thread| thread.runs_operators);
    let mut files = pids.iter().filter(runs_operators).map(|pid| &pid.identity.path);
    let is_merged = files.next().is_some_and(|first| files.any(|file| file == first));
    if cpus <= 1 || writer.rank.is_some() && !is_merged {
        let stated = writer.rank.or_else(|| rank_in(pids[0].identity.title())).or_else(|| rank_in(writer.file()));
        return vec![Rank { writer, pids, stated }];
    }
    let (mut ranks, mut gpus_placed): (Vec<Rank<'_>>, _) = (Vec::new(), 0);
    for pid in pids {
        match pid.role {
            // In files that were merged, the GPUs come in the order of their processes.
            Role::Gpu if gpus == cpus => {
                ranks[gpus_placed].pids.push(pid);
                gpus_placed += 1;
            }
            Role::Silent => ranks[0].pids.push(pid),
            _ => ranks.push(Rank {
                writer,
                stated: pid.thread_rank.or_else(|| rank_in(pid.identity.title())),
                pids: vec![pid],
            }),
        }
    }
    ranks
}

fn describe_lanes(rank: &Rank<'_>, number: u32, (is_one_of_many, has_own_file): (bool, bool), builder: &mut Builder) {
    let Rank { writer, pids, .. } = rank;
    let own = pids[0].identity;
    let name = match &own.name {
        _ if pids[0].thread_rank.is_some() => format!("rank {number}"),
        Some(name) if writer.rank.is_none() && !writer.is_pytorch && (!has_own_file || rank_in(name).is_some()) => {
            name.clone()
        }
        None if own.id.parse::<i128>().is_err() && !own.id.is_empty() && !has_own_file => own.id.clone(),
        _ => format!("rank {number}"),
    };
    let common = Lane { rank: Some(number), host: writer.host.clone(), time_base: writer.time_base, ..Lane::default() };
    let common = Lane { process: Some(builder.add_lane(Lane { name: name.clone(), ..common.clone() })), ..common };
    let busy = pids.iter().flat_map(|pid| &pid.threads).filter(|thread| thread.has_slices).count();
    let (mut order, mut has_main) = (0, false);
    let mut devices = BTreeMap::new();
    for (index, pid) in pids.iter().enumerate() {
        let device_name = pid.identity.device_name().map_or_else(|| format!("GPU {}", pid.identity.id), str::to_owned);
        let device = (pid.role == Role::Gpu).then(|| {
            let shared = device_name.split_once("/stream:").or(device_name.split_once("/memcpy")).map(|(gpu, _)| gpu);
            let mut add = |name: &str| builder.add_lane(Lane { name: name.to_owned(), ..common.clone() });
            match shared {
                Some(gpu) => *devices.entry(gpu.to_owned()).or_insert_with(|| add(gpu)),
                None => add(&device_name),
            }
        });
        let is_stream = stream_test(pid);
        for thread in &pid.threads {
            let own_name = match &thread.identity {
                identity if writer.is_pytorch && identity.id == pid.identity.id && device.is_none() => {
                    "main thread".to_owned()
                }
                identity if identity.title().contains("(pt_autograd") => "autograd".to_owned(),
                Identity { name: None, id, .. } if id.parse::<i128>().is_ok() && device.is_some() => {
                    format!("stream {id}")
                }
                Identity { name: None, id, .. } if id.parse::<i128>().is_ok() => format!("thread {id}"),
                identity => identity.title().to_owned(),
            };
            let parts = [
                (is_one_of_many || busy == 1 || own_name.is_empty()).then_some(&*name),
                if device.is_some() { Some(&*device_name) } else { (index > 0).then(|| pid.identity.title()) },
                (busy > 1).then_some(&*own_name),
            ];
            let kind = match pid.role {
                Role::Gpu if is_stream(thread) => Kind::Gpu,
                // PyTorch's other threads work while the main one waits for them.
                Role::Cpu | Role::Silent if !(writer.is_pytorch && has_main) => Kind::Main,
                _ => Kind::Helper,
            };
            has_main |= kind == Kind::Main && thread.has_slices;
            order += 1;
            *builder.lane_mut(thread.lane) = Lane {
                name: parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "),
                device: device.filter(|_| kind == Kind::Gpu),
                gap: (kind != Kind::Main).then_some(Band::Idle),
                arrivals: thread.arrivals,
                order,
                kind,
                ..common.clone()
            };
        }
    }
}

/// JAX adds rows to a device that sum up the others, such as `Steps` and `XLA Modules`.
fn stream_test(pid: &Pid<'_>) -> impl Fn(&Thread) -> bool + use<> {
    let has = |start: &&str| pid.threads.iter().any(|thread| thread.identity.title().starts_with(start));
    let real = ["Stream #", "XLA Ops"].into_iter().find(has).unwrap_or_default();
    move |thread| thread.identity.title().starts_with(real)
}
