//! The words in which reports speak of each task. A new task needs an entry here, and nothing else in `trial`,
//! `evaluate` or `study`.

use confero_task::Task;

pub struct Terms {
    /// The task's error, with its article.
    pub an_error: &'static str,
    /// Explains that error, with `{target}` for the target's name.
    pub error_meaning: &'static str,
    /// Ends "Errors are those of test rows, " in a study.
    pub error_unit: &'static str,
    /// The subject of the caption of misses against u.
    pub mean_miss: &'static str,

    /// What should hold the truth at a level, as in "coverage of intervals", and as a heading.
    pub regions: &'static str,
    pub regions_heading: &'static str,
    /// A region's size: in JSON and CSV, above a column, and as the mean of some.
    pub size_key: &'static str,
    pub size_title: &'static str,
    pub mean_size: &'static str,
    pub can_be_unbounded: bool,

    /// The baseline that is linear in the columns.
    pub linear: &'static str,
    /// The constant baseline of each site and of the pooled rows, and what a site gives away for the latter.
    pub own_constant: &'static str,
    pub pooled_constant: &'static str,
    pub shared_for_constant: &'static str,
    /// Follows "always answering".
    pub constant_answer: &'static str,
}

impl Terms {
    pub fn of(task: Task) -> &'static Self {
        match task {
            Task::Regression => &Self {
                an_error: "an RMSE",
                error_meaning: "The RMSE is the root of the mean squared error, in the units of {target}, on rows \
                                that no model was trained on.",
                error_unit: "in standard deviations of each data set's target",
                mean_miss: "A site's mean absolute error",
                regions: "intervals",
                regions_heading: "Intervals",
                size_key: "width",
                size_title: "Width",
                mean_size: "the mean width of the intervals that are bounded",
                can_be_unbounded: true,
                linear: "linear regression",
                own_constant: "each site's mean",
                pooled_constant: "mean of the pooled rows",
                shared_for_constant: "its mean",
                constant_answer: "the mean of all rows",
            },
            Task::Classification => &Self {
                an_error: "a log loss",
                error_meaning: "The log loss is the mean of minus the logarithm of the probability that was given to \
                                the true class of {target}, on rows that no model was trained on. It is 0 for \
                                certainty that is right, and 0.69 for the toss of a coin between two classes.",
                error_unit: "with the log loss in nats. Accuracy and AUC are better where they are higher",
                mean_miss: "The mean probability that a site gives to wrong classes,",
                regions: "sets",
                regions_heading: "Sets",
                size_key: "set_size",
                size_title: "Size",
                mean_size: "the mean number of classes in a set",
                can_be_unbounded: false,
                linear: "logistic regression",
                own_constant: "each site's shares of the classes",
                pooled_constant: "shares in the pooled rows",
                shared_for_constant: "its counts",
                constant_answer: "each class's share of all rows",
            },
            Task::Survival => &Self {
                an_error: "a log loss",
                error_meaning: "The log loss is the mean of minus the logarithm of the probability that was given to \
                                what came of a row, which no model was trained on: the period of {target} in which it \
                                had the event, or its having none while it was followed.",
                error_unit: "with the log loss in nats. The concordance is better where it is higher",
                mean_miss: "A site's mean absolute martingale residual",
                regions: "intervals",
                regions_heading: "Intervals",
                size_key: "width",
                size_title: "Width",
                mean_size: "the mean width of the intervals",
                can_be_unbounded: false,
                linear: "Cox regression",
                own_constant: "each site's survival curve",
                pooled_constant: "survival curve of the pooled rows",
                shared_for_constant: "its life table",
                constant_answer: "the survival curve of all rows",
            },
        }
    }
}
