package dev.federation.server.fuzz;

import java.io.IOException;
import java.util.List;

/** What a parser owes to any input: a value that reads back the same once written, or its own declared error. */
public interface Contract {
    /** Inputs that it accepts, from which others are derived. */
    List<String> examples();

    /** False for the declared error. Whatever is thrown is a finding. */
    boolean accepts(byte[] input) throws IOException;
}
