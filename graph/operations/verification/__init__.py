"""Works out a tenant's counts, trust and states again from its runs and verdicts, and lists what differs."""
