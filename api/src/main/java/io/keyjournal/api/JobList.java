package io.keyjournal.api;

import java.util.List;

/** Jobs, newest first. */
public record JobList(List<Job> jobs) {}
