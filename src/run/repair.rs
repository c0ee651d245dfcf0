//! What was wrong with a trace and what became of the data. Nothing is mended in silence.

use serde::{Deserialize, Serialize};

/// A fault that a trace can have and still be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`explanation` says what each one is")]
pub enum RepairKind {
    CutShort,
    UnfinishedLine,
    UnknownRecord,
    MissingFields,
    BadNumber,
    Undeclared,
    OutOfOrder,
    EndWithoutBegin,
    NeverEnded,
    SendWithoutReceive,
    ReceiveWithoutSend,
    ReceiveBeforeSend,
    MisnamedPeer,
    MessageWithoutProcessor,
    ClocksCorrected,
    EndedWithCaller,
    MisnamedEnd,
    EndsBeforeStart,
    BrokenRecord,
    BadText,
    MissingFile,
    UnreadableFile,
    CalleesExceedCaller,
    IntervalWithoutProcessors,
    CollectivesMissing,
    MissingLabels,
    UnknownBand,
    RowOfSums,
}

impl RepairKind {
    /// What happened, and what became of the data.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::CutShort => "the file ends early; all before the cut was kept",
            Self::UnfinishedLine => "the last line has no line end; it was kept, but its last field may be cut",
            Self::MisnamedPeer => "the key of an MPI_Sendrecv names the wrong process; it was corrected",
            Self::UnknownRecord => "a record is of an unknown kind; it was skipped",
            Self::MissingFields => "a record lacks fields; it was skipped",
            Self::BadNumber => "a time or value is not a number in range; its record was skipped",
            Self::Undeclared => "something is used but never declared; it was added",
            Self::OutOfOrder => "a record is earlier than the one before it; it was sorted into place",
            Self::EndWithoutBegin => "a span ends that never began; the end was skipped",
            Self::NeverEnded => "a span never ends; it was closed at the end of the run",
            Self::SendWithoutReceive => "a message never arrives; it was left out",
            Self::ReceiveWithoutSend => "a message arrives that was never sent; it was left out",
            Self::ReceiveBeforeSend => "a message arrives before it is sent; its times were kept",
            Self::MessageWithoutProcessor => "a message has an end that is no processor; it was left out",
            Self::ClocksCorrected => "a message arrives before it is sent; the clocks of the hosts were corrected",
            Self::EndedWithCaller => "a span is still open when its caller ends; it was closed there",
            Self::MisnamedEnd => "an end names a region that is not open; it closed the innermost span",
            Self::EndsBeforeStart => "a span ends before it starts; it was kept with no length",
            Self::BrokenRecord => "a record is damaged; it was skipped",
            Self::BadText => "a name is not valid text; it was kept as far as it can be read",
            Self::MissingFile => "a file of the run is missing; the rest was read",
            Self::UnreadableFile => "a file of the run holds nothing that can be read; the rest was read",
            Self::CalleesExceedCaller => "callees take longer than their caller; it was left no time of its own",
            Self::IntervalWithoutProcessors => "an interval lacks figures by processor; its time stays in its parent",
            Self::CollectivesMissing => "not all collective operations were recorded; synchronisation covers the rest",
            Self::MissingLabels => "no .pcf file lies beside the trace; states and MPI calls got their usual names",
            Self::UnknownBand => "a band is none of the seven; the name of its region decided",
            Self::RowOfSums => "a row holds the sums of those above it; it was left out",
        }
    }
}

/// How often one kind of fault was met.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repair {
    /// The fault.
    pub kind: RepairKind,
    /// How often it occurs.
    pub count: u64,
    /// Its first place in the file, such as `line 29` or `traces/3.evt, byte 512`.
    pub first_at: String,
    /// How much was changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl std::fmt::Display for Repair {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.first_at, self.kind.explanation())?;
        self.detail.iter().try_for_each(|detail| write!(f, " {detail}"))?;
        if self.count > 1 {
            write!(f, " ({} times in all)", super::text::grouped(self.count))?;
        }
        Ok(())
    }
}
