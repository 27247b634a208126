"""These are the methods of `Workspace` that set it up, and check that it works."""

from collections.abc import Callable
from typing import Unpack

from citedesk.records.lab import Demo
from citedesk.records.proofs import Checkup, LivePlan, StarterFile
from citedesk.records.runs import OnShare
from citedesk.records.setup import SetupCheck, SetupStatus
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import write_starter
from citedesk.workspace.keywords import DoctorKeywords, warns_of_unused_settings


class SetupMethods:
    """`Workspace` inherits these methods."""

    _runtime: Runtime

    def init(self) -> StarterFile:
        """Write a commented `citedesk.toml`, unless the workspace has one.

        Example:
            print(workspace.init().file)
        """
        return write_starter(self._runtime.path)

    @warns_of_unused_settings
    def doctor(
        self,
        *,
        call: bool = True,
        live: bool = False,
        on_plan: Callable[[LivePlan], None] | None = None,
        **settings: Unpack[DoctorKeywords],
    ) -> Checkup:
        """Check the install, the settings, the data, the keys and the model.

        Args:
            call: Whether to send the model one short request. With `live`, whether to go beyond the plan.
            live: Whether to try the models and every source, and make the result safe to share.
            on_plan: Is called with what a live checkup will ask and can cost, before it asks anything.
            **settings: The model's settings.

        Example:
            for finding in workspace.doctor().findings:
                print(finding.status, finding.message)
        """
        return wait_for(self.doctor_async(call=call, live=live, on_plan=on_plan, **settings))

    @warns_of_unused_settings
    async def doctor_async(
        self,
        *,
        call: bool = True,
        live: bool = False,
        on_plan: Callable[[LivePlan], None] | None = None,
        **settings: Unpack[DoctorKeywords],
    ) -> Checkup:
        """Do what `doctor` does, without blocking the event loop."""
        from citedesk.flows.doctor import DoctorFlow

        return await DoctorFlow(self._runtime, settings).execute(call=call, live=live, on_plan=on_plan)

    def setup_status(self) -> SetupStatus:
        """Say which keys, models, sources, destinations and extras are set up. Nobody is contacted.

        Example:
            for key in workspace.setup_status().keys:
                print(key.variable, key.is_set)
        """
        from citedesk.flows.setup_status import setup_status

        return setup_status(self._runtime)

    def latest_checks(self) -> list[SetupCheck]:
        """List the latest check of the workspace, the sources and each model that the web app has made.

        Example:
            for check in workspace.latest_checks():
                print(check.subject, check.finished_at)
        """
        from citedesk.flows.jobs.checkup import latest_checks

        return latest_checks(self._runtime)

    def demo(self, *, on_progress: OnShare | None = None) -> Demo:
        """Make up a market in the `demo` folder of this workspace, analyze one stock and run a backtest.

        Args:
            on_progress: Is called with what is being done, and the share that is finished.

        Example:
            print(workspace.demo().analysis.report)
        """
        from citedesk.flows.demo import run_demo

        return run_demo(self._runtime.path / "demo", on_progress)
