package dev.federation.lab.e2e.console;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The network between the browser and the server, on loopback. A test can cut it, and read what the browser sent. */
final class Relay implements AutoCloseable {
    private final InetAddress loopback = InetAddress.getByName("127.0.0.1");
    private final ServerSocket listener = new ServerSocket(0, 50, loopback);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final List<StringBuffer> sent = new CopyOnWriteArrayList<>();
    private boolean cut;

    Relay(int serverPort) throws IOException {
        threads.submit(() -> {
            while (!listener.isClosed()) {
                connect(listener.accept(), serverPort);
            }
            return null;
        });
    }

    String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    List<String> sentLines() {
        return sent.stream().flatMap(text -> text.toString().lines()).toList();
    }

    /** Closes every connection, and each new one until it is mended. */
    synchronized void cut() throws IOException {
        cut = true;
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    synchronized void mend() {
        cut = false;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        threads.shutdownNow();
    }

    private synchronized void connect(Socket browser, int serverPort) throws IOException {
        if (cut) {
            browser.close();
            return;
        }
        Socket server = new Socket(loopback, serverPort);
        StringBuffer requests = new StringBuffer();
        sent.add(requests);
        sockets.addAll(List.of(browser, server));
        copy(browser, server, requests);
        copy(server, browser, new StringBuffer());
    }

    private void copy(Socket from, Socket to, StringBuffer record) {
        threads.submit(() -> {
            try (from;
                    to) {
                to.setTcpNoDelay(true);
                byte[] buffer = new byte[16 << 10];
                for (int size = from.getInputStream().read(buffer);
                        size >= 0;
                        size = from.getInputStream().read(buffer)) {
                    record.append(new String(buffer, 0, size, StandardCharsets.ISO_8859_1));
                    to.getOutputStream().write(buffer, 0, size);
                }
            }
            return null;
        });
    }
}
