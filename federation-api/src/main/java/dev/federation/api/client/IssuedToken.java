package dev.federation.api.client;

/** A new token. The server shows its secret only this once. */
public record IssuedToken(String id, String token) {
    /** Leaves the secret out, so that it reaches no log. */
    @Override
    public String toString() {
        return "token " + id;
    }
}
