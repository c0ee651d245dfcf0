//! The text of Chrome trace JSON, one event to a line.

use std::io::{self, Write};

use crate::export::decimal::push_decimal;
use crate::run::Nanos;
use crate::run::time::TimeUnit;

const BUFFER_BYTES: usize = 1 << 18;

/// Where an event is shown.
#[derive(Clone, Copy)]
pub(super) struct Thread {
    pub pid: i64,
    pub tid: i64,
}

pub(super) struct Json<'a> {
    out: &'a mut dyn Write,
    text: Vec<u8>,
    separator: &'static str,
}

/// `text` as a JSON string.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl<'a> Json<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, text: br#"{"displayTimeUnit":"ns","traceEvents":["#.to_vec(), separator: "\n" }
    }

    /// Begins an event. Its `name` is already [`quoted`].
    #[inline]
    pub fn begin(&mut self, phase: &str, name: &str, thread: Thread) -> &mut Self {
        let separator = std::mem::replace(&mut self.separator, ",\n");
        self.raw(separator).raw(r#"{"ph":""#).raw(phase).raw(r#"","name":"#).raw(name);
        self.raw(r#","pid":"#).integer(thread.pid).raw(r#","tid":"#).integer(thread.tid)
    }

    #[inline]
    pub fn raw(&mut self, json: &str) -> &mut Self {
        self.text.extend_from_slice(json.as_bytes());
        self
    }

    #[inline]
    pub fn integer(&mut self, value: i64) -> &mut Self {
        push_decimal(&mut self.text, value, 0);
        self
    }

    #[inline]
    pub fn microseconds(&mut self, time: Nanos) -> &mut Self {
        push_decimal(&mut self.text, time, TimeUnit::Us as usize);
        self
    }

    #[inline]
    pub fn at(&mut self, time: Nanos) -> &mut Self {
        self.raw(r#","ts":"#).microseconds(time)
    }

    /// Ends an event that has one argument.
    pub fn end_with(&mut self, key: &str, value: impl serde::Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.raw(r#","args":{""#).raw(key).raw(r#"":"#).text, &value)?;
        self.raw("}").end()
    }

    #[inline]
    pub fn end(&mut self) -> io::Result<()> {
        self.text.push(b'}');
        if self.text.len() >= BUFFER_BYTES {
            self.out.write_all(&self.text)?;
            self.text.clear();
        }
        Ok(())
    }

    /// Names a `process` or a `thread`, and gives it its place among the others.
    pub fn introduce(&mut self, what: &str, thread: Thread, name: &str, place: i64) -> io::Result<()> {
        self.begin("M", &format!(r#""{what}_name""#), thread).end_with("name", name)?;
        self.begin("M", &format!(r#""{what}_sort_index""#), thread).end_with("sort_index", place)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.raw("\n]}\n");
        self.out.write_all(&self.text)
    }
}
