package dev.federation.lab.e2e;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A TCP proxy on loopback that can go on taking bytes from both ends, and deliver none, nor any hanging up. */
final class BufferingProxy implements AutoCloseable {
    private final ServerSocket door = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> swallowed = ConcurrentHashMap.newKeySet();
    private final Set<Socket> ended = ConcurrentHashMap.newKeySet();

    BufferingProxy(URI target) throws IOException {
        threads.execute(() -> {
            try {
                while (true) {
                    Socket near = door.accept();
                    Socket far = new Socket(target.getHost(), target.getPort());
                    sockets.addAll(List.of(near, far));
                    threads.execute(() -> carry(near, far));
                    threads.execute(() -> carry(far, near));
                }
            } catch (IOException closed) {
                threads.shutdown();
            }
        });
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + door.getLocalPort());
    }

    /** Later connections are carried as usual. */
    void swallowOpenConnections() {
        swallowed.addAll(sockets);
    }

    boolean bothEndsHaveHungUp() {
        return !swallowed.isEmpty() && ended.containsAll(swallowed);
    }

    @Override
    public void close() throws IOException {
        door.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void carry(Socket from, Socket to) {
        byte[] bytes = new byte[8192];
        try {
            InputStream in = from.getInputStream();
            for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
                if (!swallowed.contains(from)) {
                    to.getOutputStream().write(bytes, 0, count);
                }
            }
            ended.add(from);
            if (!swallowed.contains(from)) {
                to.shutdownOutput();
            }
        } catch (IOException reset) {
            ended.add(from);
        }
    }
}
