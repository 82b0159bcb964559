"""Questions put to results: what evolved, which condition leads, and which learner fits people."""
