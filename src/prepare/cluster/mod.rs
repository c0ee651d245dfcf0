//! Prepares one run with all the ranks that `mpirun` or `srun` has started.

#[cfg(feature = "mpi")]
mod mpi;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::{Path, PathBuf};

#[cfg(feature = "mpi")]
pub use self::mpi::with_all_ranks;
use super::output::{Draft, Unfinished};
use super::{Error, Options, blame, check_replaceable, is_prepared, on_own_threads, read};
use crate::run::team::Team;
use crate::run::{self, Progress};

/// The variables in which Open MPI, the family of MPICH, and Slurm tell a process its rank and the number of ranks.
const LAUNCHERS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

/// The rank of this process and the number of all, if it was started as one of several.
pub fn launched_as() -> Option<[usize; 2]> {
    let number = |name| std::env::var(name).ok()?.parse().ok();
    let place = LAUNCHERS.into_iter().find_map(|[rank, size]| Some([number(rank)?, number(size)?]));
    place.filter(|&[_, size]| size > 1)
}

/// Says why `work` cannot be done.
#[cfg(not(feature = "mpi"))]
pub fn with_all_ranks<T>(_ranks: usize, _work: impl FnOnce(&Team) -> T) -> Result<T, &'static str> {
    Err("this build has no MPI. Build it with --features mpi, or start it once")
}

/// What is left for a member to do when the team has parted.
pub enum Rest {
    /// Nothing. If another has failed, that one says so.
    Nothing,
    /// To keep the run, which is whole.
    Keep(Draft),
    /// All of the work, which cannot be shared out for this reason.
    Everything(&'static str),
}

/// Does this member's part of preparing the trace at `path` beside `output`. Of members that fail, one gets the error.
pub fn prepare_share(
    team: &Team,
    path: &Path,
    output: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<Rest, Error> {
    match on_own_threads(path, || write_share(team, path, output, options, progress)) {
        Ok(draft) => Ok(draft.map_or(Rest::Nothing, Rest::Keep)),
        Err(Error { cause: run::Error::Indivisible(why), .. }) => {
            // Another may have failed before it got so far, and waits to say so.
            Ok(if team.gather(()).is_ok() && team.leads() { Rest::Everything(why) } else { Rest::Nothing })
        }
        Err(Error { cause: run::Error::Teammate(_), .. }) => Ok(Rest::Nothing),
        Err(error) if team.give_up() => Err(error),
        Err(_) => Ok(Rest::Nothing),
    }
}

fn write_share(
    team: &Team,
    path: &Path,
    output: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<Option<Draft>, Error> {
    let tasks = team.gather(format!("{:?}", (path, output, options))).map_err(Error::at(path))?;
    if tasks.iter().any(|task| *task != tasks[0]) {
        let differ = "the ranks were given different arguments. To let each prepare a trace of its own, add --alone";
        return Err(Error::at(path)(run::Error::Invalid(differ.to_owned())));
    } else if is_prepared(path) {
        return Err(Error::at(path)(run::Error::Indivisible("it is a prepared run")));
    }
    let begin = || check_replaceable(output).and_then(|()| Draft::beside(output, &options.inputs(path)));
    let draft = team.leads().then(begin).transpose()?;
    let names =
        team.concat(draft.as_ref().map(|draft| draft.path().as_os_str().to_owned())).map_err(Error::at(path))?;
    let name: PathBuf = names.into_iter().collect();
    // If the leader is killed, the launcher ends the others, and they tidy up.
    let _unfinished = draft.is_none().then(|| Unfinished::at(&name));
    let file = File::options().write(true).open(&name).map_err(|cause| {
        let advice = "The output must be on a file system that all ranks share";
        Error::at(output)(run::Error::Invalid(format!("rank {} cannot write to it: {cause}. {advice}", team.member())))
    })?;
    // The leader must not find a reason to remove the file before all have opened it.
    team.gather(()).map_err(Error::at(path))?;

    let grid = options.user_grid()?;
    let builder = read(team.clone(), path, options, progress)?;
    builder.finish_share(&file, grid, progress).map_err(|cause| blame(cause, path, output))?;
    team.gather(()).map_err(Error::at(path))?;
    Ok(draft)
}
