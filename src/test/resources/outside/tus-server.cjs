// Usage: node tus-server.cjs PORT FOLDER
// A tus server whose finish hook fails the first time. After that it lists each upload in FOLDER/finished, and answers
// 200 with a body, as an application's hook often does.
const fs = require('node:fs');
const path = require('node:path');

const [port, folder] = process.argv.slice(2);
let hasFailed = false;

async function onUploadFinish(request, upload) {
    if (!hasFailed) {
        hasFailed = true;
        throw new Error('the hook failed');
    }
    fs.appendFileSync(path.join(folder, 'finished'), upload.id + '\n');
    return { status_code: 200, body: '{"stored":true}' };
}

const { Server } = require('@tus/server');
const { FileStore } = require('@tus/file-store');

const server = new Server({ path: '/files', datastore: new FileStore({ directory: folder }), onUploadFinish });
server.listen({ host: '127.0.0.1', port: Number(port) });
