//! All connections: who may speak, whose turn it is, and who is sent away.

use std::collections::{BTreeSet, VecDeque};
use std::net::SocketAddr;
use std::time::Instant;

use foldhash::HashMap;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};

use super::connection::{Arrival, Connection, check_length};
use super::ledger::Ledger;
use super::protocol::Line;
use super::{Access, Refusal, limits, refuse_unless};
use crate::run::Nanos;

/// What is read from one connection before the others have their turn.
const TURN_BYTES: usize = 16 * limits::LINE;
const REFUSALS_KEPT: usize = 8;

pub(super) struct Clients {
    access: Access,
    pub ledger: Ledger,
    pub started: Instant,
    pub refused: u64,
    pub refusals: Vec<String>,
    /// By a number that rises with each.
    connections: HashMap<usize, Connection>,
    next_number: usize,
    /// Those that have yet to say hello.
    strangers: BTreeSet<usize>,
    of_rank: HashMap<u32, usize>,
    /// Those that may have something to read.
    queue: VecDeque<usize>,
}

impl Clients {
    pub fn new(access: Access) -> Self {
        Self {
            access,
            ledger: Ledger::default(),
            started: Instant::now(),
            refused: 0,
            refusals: Vec::new(),
            connections: HashMap::default(),
            next_number: 0,
            strangers: BTreeSet::new(),
            of_rank: HashMap::default(),
            queue: VecDeque::new(),
        }
    }

    /// The ledger's time.
    pub fn now(&self) -> Nanos {
        self.started.elapsed().as_nanos() as Nanos
    }

    /// Where there is no `room`, the stranger that has had longest to show a token gives way.
    pub fn add(&mut self, mut stream: TcpStream, peer: SocketAddr, room: usize, registry: &Registry) {
        let number = self.next_number;
        let watched = registry.register(&mut stream, Token(number), Interest::READABLE);
        self.next_number += 1;
        self.connections.insert(number, Connection::new(stream, peer, Instant::now()));
        self.strangers.insert(number);
        if let Err(error) = watched {
            self.close(number, Some(error.to_string()));
        } else if let Some(&oldest) = self.strangers.first().filter(|_| self.connections.len() > room) {
            let advice = if room < limits::CONNECTIONS { ". Raise the viewer's hard limit on open files" } else { "" };
            self.close(oldest, Some(format!("more than {room} connections{advice}")));
        }
    }

    pub fn queue(&mut self, number: usize) {
        if self.connections.get_mut(&number).is_some_and(|each| !std::mem::replace(&mut each.is_queued, true)) {
            self.queue.push_back(number);
        }
    }

    pub fn have_more(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Gives each in the queue one turn. It stays there until it has nothing more.
    pub fn read_in_turn(&mut self) {
        let mut buffer = [0; TURN_BYTES];
        for number in std::mem::take(&mut self.queue) {
            let Some(mut connection) = self.connections.remove(&number) else { continue };
            let outcome = self.read(number, &mut connection, &mut buffer);
            connection.is_queued = matches!(outcome, Ok(Arrival::Lines(_)));
            self.connections.insert(number, connection);
            match outcome {
                Ok(Arrival::Lines(_)) => self.queue.push_back(number),
                Ok(Arrival::Nothing) => {}
                Ok(Arrival::Closed) => self.close(number, None),
                Err(refusal) => self.close(number, Some(refusal)),
            }
        }
    }

    fn read(&mut self, number: usize, connection: &mut Connection, buffer: &mut [u8]) -> Result<Arrival, Refusal> {
        let arrival = connection.read(buffer, Instant::now())?;
        let (Arrival::Lines(length), now) = (&arrival, self.now()) else { return Ok(arrival) };
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[..*length]) {
            let bytes = &buffer[std::mem::replace(&mut start, end + 1)..end];
            connection.lines += 1;
            let goes_on = self.take(number, connection, bytes, now);
            if !goes_on.map_err(|reason| format!("line {}: {reason}", connection.lines))? {
                return Ok(Arrival::Closed);
            }
        }
        Ok(arrival)
    }

    /// Returns whether more lines may follow.
    fn take(&mut self, number: usize, connection: &mut Connection, bytes: &[u8], now: Nanos) -> Result<bool, Refusal> {
        check_length(bytes)?;
        let text = String::from_utf8_lossy(bytes);
        let line = Line::parse(&text)?;
        if let Some(rank) = connection.rank {
            let is_last = line == Line::Bye;
            connection.pay(if matches!(line, Line::Report(_)) { limits::BYTES_FOR_A_REPORT } else { 0 })?;
            self.ledger.take(rank, line, now)?.map_or(Ok(()), |answer| connection.send(&answer))?;
            return Ok(!is_last);
        }
        let Line::Hello { token, rank, ranks, host } = line else { return Err("hello must come first".to_owned()) };
        refuse_unless(self.access.admits(token), || "the token is wrong".to_owned())?;
        refuse_unless(!self.ledger.is_taken(rank, now), || format!("rank {rank} is already connected"))?;
        if let Some(&silent) = self.of_rank.get(&rank) {
            self.close(silent, Some("it was silent, and its rank has connected again".to_owned()));
        }
        self.ledger.join(rank, ranks, host, now)?;
        connection.rank = Some(rank);
        self.strangers.remove(&number);
        self.of_rank.insert(rank, number);
        connection.send("ok\n").map(|()| true)
    }

    fn close(&mut self, number: usize, refusal: Option<Refusal>) {
        let Some(mut connection) = self.connections.remove(&number) else { return };
        self.strangers.remove(&number);
        if let Some(rank) = connection.rank {
            self.of_rank.remove(&rank);
            self.ledger.leave(rank);
        }
        let Some(reason) = refusal else { return };
        _ = connection.send(&format!("error {reason}\n"));
        let who = connection.rank.map_or_else(|| connection.peer.to_string(), |rank| format!("rank {rank}"));
        self.refused += 1;
        self.refusals.push(format!("{who}: {reason}"));
        self.refusals.drain(..self.refusals.len().saturating_sub(REFUSALS_KEPT));
    }

    pub fn turn(&mut self, name: &str, value: f64) {
        let (line, ranks) = self.ledger.knobs.turn(name, value).unwrap_or_default();
        for number in ranks.iter().filter_map(|rank| self.of_rank.get(rank).copied()).collect::<Vec<_>>() {
            if let Some(Err(refusal)) = self.connections.get_mut(&number).map(|connection| connection.send(&line)) {
                self.close(number, Some(refusal));
            }
        }
    }

    pub fn drop_stalled(&mut self) {
        let now = Instant::now();
        let late = self.connections.iter().filter(|(_, connection)| connection.check_stall(now).is_err());
        let late: Vec<_> = late.map(|(&number, _)| number).collect();
        // The delay may have been the server's own.
        for &number in &late {
            self.queue(number);
        }
        self.read_in_turn();
        for number in late {
            if let Some(Err(refusal)) = self.connections.get(&number).map(|connection| connection.check_stall(now)) {
                self.close(number, Some(refusal));
            }
        }
    }

    pub fn hang_up(&mut self) {
        for number in self.connections.keys().copied().collect::<Vec<_>>() {
            self.close(number, None);
        }
    }
}
