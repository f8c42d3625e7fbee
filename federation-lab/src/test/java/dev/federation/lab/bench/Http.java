package dev.federation.lab.bench;

import dev.federation.api.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import tools.jackson.databind.JsonNode;

/**
 * The one client for Federation and for Kubernetes. It is the JDK's blocking one, which takes the least from the cores
 * that it shares with what it measures.
 *
 * @param tls null for plain HTTP
 */
record Http(String base, String token, SSLSocketFactory tls) {

    static {
        System.setProperty("http.maxConnections", "256");
    }

    /** Runs the calls from this many threads, and returns when all have. */
    static void inParallel(int clients, int calls, IntConsumer call) {
        AtomicInteger next = new AtomicInteger();
        Runnable client = () -> {
            for (int i = next.getAndIncrement(); i < calls; i = next.getAndIncrement()) {
                call.accept(i);
            }
        };
        Stream.generate(() -> CompletableFuture.runAsync(client, work -> new Thread(work, "client").start()))
                .limit(clients)
                .toList()
                .forEach(CompletableFuture::join);
    }

    JsonNode get(String path) {
        return json("GET", path, "");
    }

    JsonNode json(String method, String path, String body) {
        return Json.MAPPER.readTree(send(method, path, body));
    }

    /** Fails unless the status is 2xx. */
    String send(String method, String path, String body) {
        try {
            HttpURLConnection call = open(method, path);
            if (!body.isEmpty()) {
                call.setDoOutput(true);
                call.setRequestProperty("Content-Type", "application/json");
                call.getOutputStream().write(body.getBytes(StandardCharsets.UTF_8));
            }
            boolean worked = call.getResponseCode() < 300;
            try (InputStream reply = worked ? call.getInputStream() : call.getErrorStream()) {
                String text = new String(reply.readAllBytes(), StandardCharsets.UTF_8);
                if (!worked) {
                    throw new IllegalStateException(method + " " + path + " got " + text);
                }
                return text;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(method + " " + path, e);
        }
    }

    HttpURLConnection open(String method, String path) throws IOException {
        HttpURLConnection call =
                (HttpURLConnection) URI.create(base + path).toURL().openConnection(java.net.Proxy.NO_PROXY);
        if (call instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(tls);
        }
        call.setRequestMethod(method);
        call.setRequestProperty("Accept", "*/*");
        call.setRequestProperty("Authorization", "Bearer " + token);
        return call;
    }

    /** The sum of the series that start so, in Prometheus' text format. */
    static double metric(String exposition, String series) {
        return exposition
                .lines()
                .filter(line -> line.startsWith(series))
                .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
                .reduce(Double::sum)
                .orElseThrow(() -> new IllegalStateException("there is no metric " + series));
    }
}
