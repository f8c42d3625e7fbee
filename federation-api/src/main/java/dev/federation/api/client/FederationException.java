package dev.federation.api.client;

import java.net.ConnectException;
import java.net.http.HttpConnectTimeoutException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A call that the server refused, or that got no usable answer. */
public final class FederationException extends RuntimeException {
    /** The status of a call that got no reply. */
    public static final int NO_REPLY = 0;

    private static final long serialVersionUID = 1L;

    private final int status;
    private final String detail;
    private final String body;

    FederationException(int status, String detail, @Nullable Throwable cause) {
        this(status, detail, "", cause);
    }

    FederationException(int status, String detail, String body, @Nullable Throwable cause) {
        super(status == NO_REPLY ? detail : detail + " (HTTP " + status + ")", cause);
        this.status = status;
        this.detail = detail;
        this.body = body;
    }

    /** The HTTP status, or {@link #NO_REPLY}. */
    public int status() {
        return status;
    }

    /** The cause, in the server's words if it gave any. */
    public String detail() {
        return detail;
    }

    /**
     * Whether the server is unavailable: there was no reply, or a proxy answered 502 to 504, or Cloudflare's 520 to
     * 524. A write that failed this way may have taken effect.
     */
    public boolean isTemporary() {
        for (Throwable cause = getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return false;
            }
        }
        return status == NO_REPLY || (status >= 502 && status <= 504) || (status >= 520 && status <= 524);
    }

    /** Whether no connection could be made, as with a wrong URL. */
    boolean isUnconnected() {
        for (Throwable cause = getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof ConnectException
                    || cause instanceof HttpConnectTimeoutException
                    || cause instanceof SSLException) {
                return true;
            }
        }
        return false;
    }

    String body() {
        return body;
    }
}
