//! A film as an MP4 file, encoded by ffmpeg.
//!
//! It works in a temporary folder and never sees a name that the user chose, so none can pass for an option or a URL.

mod leftovers;
mod spherical;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

pub use self::leftovers::abandon_encoders;
use self::leftovers::{Folder, Process};
use super::film::Frame;
use super::{Cut, Output};
use crate::run::{Error, Progress, Result};
use crate::scene::Film;

const SOUND: &str = "sound.wav";
/// Colour is stored for blocks of 2 × 2 pixels, so an odd row or column is dropped.
const FILTERS: &str = "crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0,\
    scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp+bitexact,format=yuv420p,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
/// The bytes depend on the number of threads. The third mode of quantisation spends more of them on dark parts.
const VIDEO: &str = "-c:v libx264 -preset fast -crf 18 -threads 4 -x264-params aq-mode=3 -flags:v +bitexact \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
const AUDIO: &str = "-c:a aac -b:a 160k -flags:a +bitexact";
const CONTAINER: &str = "-map_metadata -1 -fflags +bitexact -movflags +faststart -f mp4 -y";
/// How much of what ffmpeg says is passed on.
const MOST_LINES: usize = 6;

pub(super) fn find_ffmpeg() -> anyhow::Result<()> {
    let answer = Command::new("ffmpeg").arg("-version").output().context(
        "an .mp4 needs ffmpeg, which could not be started. Install it (`apt install ffmpeg`, `brew install ffmpeg`), \
         or write a .gif, which needs nothing",
    )?;
    ensure!(answer.status.success(), failure(answer.status, &answer.stderr));
    Ok(())
}

fn failure(status: std::process::ExitStatus, log: &[u8]) -> Error {
    let log = String::from_utf8_lossy(log);
    let said: Vec<_> = log.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LINES).collect();
    Error::Invalid(format!("ffmpeg failed ({status}): {}", said.join("; ")))
}

fn url(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

/// The folder in which the films of one sound track are made.
pub(super) struct Studio(Folder);

impl Studio {
    pub fn new(film: &mut Film, cut: Cut, progress: &Progress) -> anyhow::Result<Self> {
        let mut record = || -> Result<Self> {
            let folder = Folder::new()?;
            cut.write_sound(film, BufWriter::new(File::create(folder.path().join(SOUND))?), progress)?;
            Ok(Self(folder))
        };
        record().with_context(|| format!("the sound track could not be made in {}", std::env::temp_dir().display()))
    }

    pub fn encode(
        &self,
        frames: impl Iterator<Item = Result<Frame>>,
        output: &Output,
        fps: f64,
        mut file: &File,
    ) -> Result<()> {
        let folder = tempfile::tempdir_in(self.0.path())?;
        let [video, log] = ["film.mp4", "log"].map(|name| folder.path().join(name));
        let (width, height) = output.size.into();
        let pictures = format!("-f rawvideo -pix_fmt rgba -video_size {width}x{height} -framerate {fps} -i pipe:0");
        let (reader, mut pipe) = io::pipe()?;
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-loglevel", "error"]).args(pictures.split(' '));
        command.arg("-i").arg(url(&self.0.path().join(SOUND))).args(["-vf", FILTERS]);
        command.args([VIDEO, AUDIO, CONTAINER].iter().flat_map(|options| options.split(' '))).arg(url(&video));
        command.stdin(reader).stdout(Stdio::null()).stderr(File::create(&log)?);
        let ffmpeg = Process::start(command)?;

        let mut fed = Ok(());
        for frame in frames {
            fed = pipe.write_all(&frame?);
            if fed.is_err() {
                break;
            }
        }
        drop(pipe);
        // Its own words say more than a broken pipe does.
        let status = ffmpeg.wait()?;
        if !status.success() {
            return Err(failure(status, &fs::read(log)?));
        }
        fed?;
        spherical::copy_tagged(BufReader::new(File::open(video)?), &mut file, output.projection)
    }
}
