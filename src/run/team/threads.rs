//! A team of threads, for tests.

use std::sync::{Arc, Barrier, Mutex};

use super::{Link, Team};

struct Board {
    /// What each member has for each.
    posted: Mutex<Vec<Option<Vec<Vec<u8>>>>>,
    barrier: Barrier,
}

struct Seat(usize, usize, Arc<Board>);

impl Link for Seat {
    fn place(&self) -> (usize, usize) {
        (self.0, self.1)
    }

    fn exchange(&self, outgoing: Option<&[&[u8]]>) -> Result<Vec<Vec<u8>>, usize> {
        let Self(member, _, board) = self;
        board.posted.lock().unwrap()[*member] = outgoing.map(|parts| parts.iter().map(|part| part.to_vec()).collect());
        board.barrier.wait();
        let own = |(from, parts): (usize, &Option<Vec<Vec<u8>>>)| Ok(parts.as_ref().ok_or(from)?[*member].clone());
        let incoming = board.posted.lock().unwrap().iter().enumerate().map(own).collect();
        board.barrier.wait();
        incoming
    }
}

/// What `work` comes to for each member of a team of `size` threads.
///
/// # Panics
/// If a member does.
pub fn on_threads<T: Send>(size: usize, work: impl Fn(Team) -> T + Sync) -> Vec<T> {
    let board = Arc::new(Board { posted: Mutex::new(vec![None; size]), barrier: Barrier::new(size) });
    std::thread::scope(|scope| {
        let start = |member| {
            let (team, work) = (Team::on(Seat(member, size, Arc::clone(&board))), &work);
            scope.spawn(move || work(team))
        };
        let members: Vec<_> = (0..size).map(start).collect();
        members.into_iter().map(|member| member.join().unwrap()).collect()
    })
}

#[test]
fn shares_follow_each_other_and_are_even_in_weight() {
    let shares = |size, weights: &[u64]| on_threads(size, |team| team.share(weights.iter().copied()));
    assert_eq!(shares(3, &[9, 3, 3, 3, 5, 4]), [0..1, 1..4, 4..6]);
    assert_eq!(shares(4, &[0, 0]), [0..0, 0..1, 1..1, 1..2]);
    assert_eq!(shares(2, &[u64::MAX; 4]), [0..2, 2..4]);
}

#[test]
fn of_those_that_give_up_the_first_is_told_to_report() {
    let work = |team: Team| match team.member() {
        1 | 3 => team.give_up().to_string(),
        _ => team.gather(()).unwrap_err().to_string(),
    };
    assert_eq!(on_threads(4, work), ["rank 1 has failed", "true", "rank 1 has failed", "false"]);
}
