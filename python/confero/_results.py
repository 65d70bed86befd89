"""Data frames that come with a report."""

import html

import pandas as pd


class Results(pd.DataFrame):
    """A data frame that a notebook shows as its report. Whatever is derived from it is a plain frame.

    Attributes
    ----------
    report : str
        A self-contained HTML page with plots.
    text : str
        What the command line prints.
    """

    _metadata = ["report", "text"]  # noqa: RUF012  # pandas declares it so
    report: str
    text: str

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's styles out of the notebook.
        page = html.escape(self.report)
        return f'<iframe title="Report" sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'


class Evaluation(Results):
    """What `evaluate` returns: one row per approach, with errors in the target's units.

    Attributes
    ----------
    helps : bool
        Whether the default rule errs clearly less than each site on its own.
    by_site : DataFrame
        `mae` and `rmse` on each site's own test rows, indexed by approach and site.
    report, text : str
        As for `Results`.
    """

    _metadata = [*Results._metadata, "helps", "by_site"]  # noqa: RUF012
    helps: bool
    by_site: pd.DataFrame
