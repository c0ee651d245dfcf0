//! A team of MPI ranks.

use std::mem::ManuallyDrop;

use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

use crate::run::team::{Link, Team};

/// MPI counts in an `i32`.
const LONGEST_MESSAGE: usize = 1 << 30;
const GIVES_UP: u64 = u64::MAX;

struct World {
    rank: usize,
    size: usize,
}

impl Link for World {
    fn place(&self) -> (usize, usize) {
        (self.rank, self.size)
    }

    fn exchange(&self, outgoing: Option<&[&[u8]]>) -> Result<Vec<Vec<u8>>, usize> {
        let world = SimpleCommunicator::world();
        let length = |rank: usize| outgoing.map_or(GIVES_UP, |parts| parts[rank].len() as u64);
        let (lengths, mut expected): (Vec<_>, _) = ((0..self.size).map(length).collect(), vec![0; self.size]);
        world.all_to_all_into(&lengths[..], &mut expected[..]);
        if let Some(failed) = expected.iter().position(|&length: &u64| length == GIVES_UP) {
            return Err(failed);
        }
        let mut incoming: Vec<_> = expected.iter().map(|&length| vec![0_u8; length as usize]).collect();
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (rank, bytes) in (0..).zip(&mut incoming) {
                let peer = world.process_at_rank(rank);
                requests.extend(bytes.chunks_mut(LONGEST_MESSAGE).map(|part| peer.immediate_receive_into(scope, part)));
            }
            for (rank, bytes) in (0..).zip(outgoing.unwrap_or_default()) {
                let peer = world.process_at_rank(rank);
                requests.extend(bytes.chunks(LONGEST_MESSAGE).map(|part| peer.immediate_send(scope, part)));
            }
            requests.into_iter().for_each(mpi::request::Request::wait_without_status);
        });
        Ok(incoming)
    }
}

/// Does `work` as a member of the team of all `ranks` that were launched, or says why they are none.
pub fn with_all_ranks<T>(ranks: usize, work: impl FnOnce(&Team) -> T) -> Result<T, &'static str> {
    let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized).ok_or("MPI does not start")?;
    let (rank, size) = (universe.world().rank() as usize, universe.world().size() as usize);
    if size != ranks {
        return Err("its MPI does not know of the others. Use the launcher of the MPI that it was built with");
    } else if threading < Threading::Serialized {
        return Err("its MPI lacks MPI_THREAD_SERIALIZED");
    }
    // After a panic MPI must not be finalised, which would wait for ranks that wait for this one.
    let universe = ManuallyDrop::new(universe);
    let outcome = work(&Team::on(World { rank, size }));
    drop(ManuallyDrop::into_inner(universe));
    Ok(outcome)
}
