//! Where the chunks of a run go: to one writer, or side by side with those of a team into one file.

use std::fs::File;
use std::io::Write;

use super::writer::{EncodedChunk, StoreWriter};
use crate::run::Result;
use crate::run::team::Team;

pub(in crate::run) trait Sink: Send {
    fn add(&mut self, chunks: Vec<EncodedChunk>) -> Result<()>;

    /// Lets those who have more to add go on until they too have come here.
    fn catch_up(&mut self) -> Result<()> {
        Ok(())
    }

    fn end(self) -> Result<()>;
}

impl<W: Write + Send> Sink for StoreWriter<W> {
    fn add(&mut self, chunks: Vec<EncodedChunk>) -> Result<()> {
        Ok(self.append(chunks)?)
    }

    fn end(self) -> Result<()> {
        Ok(self.finish()?)
    }
}

/// The members tell each other the headers of their next chunks, so each knows where its own belong.
pub(in crate::run) struct SharedFile<'a> {
    file: &'a File,
    writer: StoreWriter<&'a File>,
    team: Team,
}

impl<'a> SharedFile<'a> {
    /// Each member has opened `file` for itself.
    pub fn new(file: &'a File, team: Team) -> Result<Self> {
        Ok(Self { file, writer: StoreWriter::new(file)?, team })
    }

    /// Returns whether any member has come with `chunks`.
    fn round(&mut self, mut chunks: Option<Vec<EncodedChunk>>) -> Result<bool> {
        let own = chunks.as_ref().map(|chunks| chunks.iter().map(EncodedChunk::header).collect::<Vec<_>>());
        let all = self.team.gather(own)?;
        for (member, headers) in all.iter().enumerate() {
            match chunks.take_if(|_| member == self.team.member()) {
                Some(own) => self.writer.append(own)?,
                None => self.writer.pass_over(headers.as_deref().unwrap_or_default())?,
            }
        }
        Ok(all.iter().any(Option::is_some))
    }
}

impl Sink for SharedFile<'_> {
    fn add(&mut self, chunks: Vec<EncodedChunk>) -> Result<()> {
        self.round(Some(chunks)).map(drop)
    }

    fn catch_up(&mut self) -> Result<()> {
        while self.round(None)? {}
        Ok(())
    }

    fn end(self) -> Result<()> {
        // A network file system may report a full disk no sooner, and shows other hosts only what has been sent.
        Ok(if self.team.leads() { self.writer.finish() } else { self.file.sync_data() }?)
    }
}
