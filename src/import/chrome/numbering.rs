//! Gives the ranks their numbers, and checks that they are those of one run.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::ranks::Rank;
use crate::import::discovery::several_runs;
use crate::import::trace::plain_name;
use crate::run::Result;
use crate::run::text::rank_in;

/// Numbers that leave more gaps than this for each rank are ids of the system, or dates.
const SPARSEST: usize = 8;

/// The first numbering that covers all ranks: stated, by folder, by pid, by the names of files, by position.
pub(super) fn numbers(ranks: &[Rank<'_>]) -> Vec<u32> {
    let all = |number: fn(&Rank<'_>) -> Option<u32>| ranks.iter().map(number).collect::<Option<Vec<_>>>();
    let are_distinct = |numbers: &Vec<u32>| numbers.iter().collect::<HashSet<_>>().len() == ranks.len();
    let are_ranks = |numbers: &Vec<u32>| {
        ranks.len() > 1 && are_distinct(numbers) && numbers.iter().all(|&n| (n as usize) < SPARSEST * ranks.len())
    };
    all(|rank| rank.stated)
        .or_else(|| all(|rank| rank_in(&rank.writer.path)).filter(are_distinct))
        .or_else(|| all(|rank| rank.pid().id.parse().ok()).filter(|pids| pids.contains(&0) && are_ranks(pids)))
        .or_else(|| all(|rank| last_number(plain_name(&rank.writer.path))).filter(are_ranks))
        .unwrap_or_else(|| (0..ranks.len() as u32).collect())
}

fn last_number(path: &str) -> Option<u32> {
    path.split(|letter: char| !letter.is_ascii_digit()).rfind(|digits| !digits.is_empty())?.parse().ok()
}

/// Fails if one rank is two processes in two files, or if a merged file lies beside its parts.
pub(super) fn check_one_run(ranks: &[Rank<'_>]) -> Result<()> {
    let mut ranks_in: HashMap<&str, usize> = HashMap::default();
    for rank in ranks {
        *ranks_in.entry(&rank.writer.path).or_default() += 1;
    }
    let is_merged = |rank: &&Rank<'_>| ranks_in[&*rank.writer.path] > 1;
    let merged: HashMap<_, _> =
        ranks.iter().filter(is_merged).map(|rank| (&rank.pid().id, &rank.writer.path)).collect();
    let alone = || ranks.iter().filter(|rank| !is_merged(rank));
    if let Some(&whole) =
        alone().map(|rank| merged.get(&rank.pid().id)).collect::<Option<Vec<_>>>().and_then(|all| all.first().copied())
    {
        let parts = alone().next().map(|rank| format!("{} with the other ranks", rank.writer.path));
        return Err(several_runs(&[whole.clone(), parts.unwrap_or_default()]));
    }
    let mut files_of: BTreeMap<u32, Vec<(&str, &str)>> = BTreeMap::new();
    for rank in ranks {
        let Some(number) = rank.writer.rank.or(rank.stated.filter(|_| is_merged(&rank))) else { continue };
        // Cycles of profiling have the same pid, and only one rank in each file.
        let processes =
            rank.processes().map(|pid| (if rank.writer.rank.is_some() { &*pid.id } else { &*pid.path }, &*pid.path));
        files_of.entry(number).or_default().extend(processes);
    }
    for mut files in files_of.into_values() {
        files.sort_unstable();
        files.dedup_by_key(|(process, _)| *process);
        let mut paths: Vec<_> = files.into_iter().map(|(_, path)| path.to_owned()).collect();
        paths.sort_unstable();
        paths.dedup();
        if paths.len() > 1 {
            return Err(several_runs(&paths));
        }
    }
    Ok(())
}
