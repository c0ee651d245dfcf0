//! Running programs: real MPI, simulated ranks and bad clients, all on loopback.

mod clients;
mod command;
pub mod mpi;
mod views;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tracescape::live::{Server, State};
use tracescape::run::Run;

use crate::support::{Outcome, Sandbox, eventually};

/// Ranks that wait keep a core busy, so tests with many take turns.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn in_project(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).to_str().unwrap().to_owned()
}

/// Builds `source` as `./program`.
fn compile(sandbox: &Sandbox, compiler: &str, source: &str) {
    let mut command = Command::new(compiler);
    command.args(["-O2", "-Wall", "-pthread", &in_project(source), "-lm", "-o"]).arg(sandbox.path("program"));
    let outcome = Outcome::of(&mut command);
    assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""));
}

/// `tracescape live`. All tests share one cache, so that the probe is built once.
fn live(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(&[&["live"], arguments].concat());
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

fn server() -> Server {
    Server::start("127.0.0.1:0".parse().unwrap()).unwrap()
}

fn run_of(state: &State) -> Option<Run> {
    Some(state.snapshot.as_ref()?.run().unwrap())
}

#[track_caller]
fn run_when(server: &Server, what: &str, holds: impl Fn(&Run) -> bool) -> Run {
    eventually(what, || run_of(&server.feed.state()).filter(&holds))
}

fn signal(name: &str, process: u32) {
    assert!(Command::new("kill").args([name, &process.to_string()]).status().unwrap().success());
}

/// A process that is asked to end with its owner, which lets `mpirun` take its ranks along.
struct Started(Child);

impl Drop for Started {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            signal("-TERM", self.0.id());
            _ = self.0.wait();
        }
    }
}

/// A client that is driven line by line.
pub struct Client(BufReader<TcpStream>);

impl Client {
    fn to(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(Duration::from_mins(1))).unwrap();
        Self(BufReader::new(stream))
    }

    fn joined([address, token]: &[String; 2], rank: u32, ranks: u32) -> Self {
        let mut client = Self::to(address);
        client.say(&format!("hello {token} {rank} {ranks}\n"));
        assert_eq!(client.hear(), "ok\n");
        client
    }

    /// As a rank that has read the file at `path`, once that is there.
    pub fn by_file(path: &Path, rank: u32, ranks: u32) -> Self {
        let text = eventually("the token is written", || std::fs::read_to_string(path).ok());
        Self::joined(&[1, 3].map(|index| text.split('\'').nth(index).unwrap().to_owned()), rank, ranks)
    }

    pub fn say(&mut self, lines: &str) {
        self.0.get_mut().write_all(lines.as_bytes()).unwrap();
    }

    /// It is empty once the server has hung up.
    pub fn hear(&mut self) -> String {
        let mut line = String::new();
        _ = self.0.read_line(&mut line);
        line
    }
}

fn access(server: &Server) -> [String; 2] {
    server.access.variables().map(|(_, value)| value)
}
