package outbox.outside;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import me.desair.tus.server.TusFileUploadService;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** tus-java-server under Tomcat, on loopback: TusServer PORT DIRECTORY. */
public final class TusServer extends HttpServlet {
    private static final long serialVersionUID = 1L;

    private final transient TusFileUploadService service;

    private TusServer(String directory) {
        service = new TusFileUploadService().withStoragePath(directory).withUploadUri("/files");
    }

    public static void main(String[] arguments) throws LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(arguments[1]);
        tomcat.setPort(Integer.parseInt(arguments[0]));
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("bindOnInit", "false");
        Tomcat.addServlet(tomcat.addContext("", null), "tus", new TusServer(arguments[1]))
                .addMapping("/files/*");
        tomcat.start();
        tomcat.getServer().await();
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        service.process(request, response);
    }
}
