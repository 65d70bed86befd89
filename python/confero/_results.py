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

    def _attach(self, **attributes: object) -> None:
        """An assignment would not do, since pandas takes a frame, a dictionary or a column's name for a column."""
        for name, value in attributes.items():
            object.__setattr__(self, name, value)

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's styles out of the notebook.
        page = html.escape(self.report)
        return f'<iframe title="Report" sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'


class Evaluation(Results):
    """What `evaluate` returns: one row per approach.

    Attributes
    ----------
    helps_members : bool
        Whether members clearly gain on their own rows, by learning from the other sites.
    helps_clients : bool
        Whether a client clearly gains by fusing all sites' answers, over asking the best single site.
    helps : bool
        Whether the fused answers err clearly less than each site on its own.
    gains : DataFrame
        The share by which the RMSE or the log loss of an `approach` is lower than that of a `base`, at one `site` or,
        where that is missing, at all. `gain` is the share, and `lower` and `upper` bound its 95% interval. `finding` is
        "gain", "loss", "unclear" or "turns-on-row", and `row` is then that row or one of its group, counting from 1.
    by_site : DataFrame
        `mae` and `rmse`, or else `log_loss`, on each site's own test rows, indexed by approach and site.
    report, text : str
        As for `Results`.
    """

    _metadata = [*Results._metadata, "helps", "helps_members", "helps_clients", "gains", "by_site"]  # noqa: RUF012
    helps: bool
    helps_members: bool
    helps_clients: bool
    gains: pd.DataFrame
    by_site: pd.DataFrame
