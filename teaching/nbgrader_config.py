"""nbgrader's settings for a MOO course. Run nbgrader in the folder that holds this file."""

import os
import secrets
import sysconfig

from nbgrader.converters import Autograde

# nbgrader runs `alembic` by name, which is not found unless its environment has been activated.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "moo"
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))

# Release puts assignments here, and Collect looks here. `moolab serve --class --web` is the students' way to it.
c.Exchange.root = os.path.join(c.CourseDirectory.root, "exchange")
c.Exchange.cache = os.path.join(c.Exchange.root, "cache")
c.ExchangeCollect.check_owner = False  # The server stores every hand-in, under the name of whoever logged in.

# What students get in place of each solution. A string alone is MOO's comment.
c.ClearSolutions.code_stub = {"moo": '"Your code here.";', "python": "# Your code here."}

# A check that never runs shows no error, and so would earn its points: put back those that
# a student has deleted, and let no tag skip one.
c.OverwriteCells.add_missing_cells = True
c.Execute.skip_cells_with_tag = secrets.token_hex()

# Seconds for a cell. An endless loop in a %%test fails by itself; one outside is interrupted after this.
c.Execute.timeout = 30

# An `%undo` or a first attempt that a student has left under an exercise must not spoil their answer.
c.Autograde.sanitize_preprocessors.prepend(["moo_kernel.teaching.last_answer.LastAnswer"])

# Nor must any other cell that they have added or changed.
c.Autograde.autograde_preprocessors = [
    "moo_kernel.teaching.second_run.SecondRun" if step.__name__ == "Execute" else step
    for step in Autograde.autograde_preprocessors.default()
]

# Formgrader would run any script in a student's Markdown, with your rights.
c.Autograde.sanitize_preprocessors.append("moo_kernel.inert_markup.InertMarkup")
